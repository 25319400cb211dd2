package source

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// findClaims gives a Claim to each condition of a decision whose text can be read.
func (r *DecisionReader) findClaims(d *cover.Decision) {
	var numbering claimNumbering
	changesState := false
	for c := range d.Conditions {
		passage := d.TextOf(c)
		text, _ := r.textOf(passage)
		if len(text) == 0 || sharesText(d, c) {
			continue
		}
		condition := words(text)
		changesState = changesState || mayAssign(condition)
		// The parameters of a macro mean something else in each use.
		d.Conditions[c].Claim = numbering.claimOf(condition, passage.Part)
	}
	if changesState {
		for c := range d.Conditions {
			d.Conditions[c].Claim.Certain = false
		}
	}
}

// claimNumbering numbers the quantities and the named constants of one decision.
type claimNumbering struct{ names []string }

// number is the same for equal names, and counts from 1.
func (n *claimNumbering) number(name string) int {
	if !slices.Contains(n.names, name) {
		n.names = append(n.names, name)
	}
	return slices.Index(n.names, name) + 1
}

// mirrored has each comparison as it reads from right to left.
var mirrored = map[string]string{"==": "==", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}

// claimOf reads a condition as a comparison of a quantity with a constant: x is x != 0, and a < b is a-b < 0.
func (n *claimNumbering) claimOf(condition []string, scope uint32) cover.Claim {
	condition, negated := withoutNegation(condition)
	left, comparison, right := splitComparison(condition)
	_, leftIsConstant := n.constant(left)
	_, rightIsConstant := n.constant(right)
	if !rightIsConstant && (leftIsConstant || slices.Compare(left, right) > 0) {
		left, right = right, left
		comparison = mirrored[comparison]
	}
	subject := strings.Join(left, " ")
	bound, isConstant := n.constant(right)
	isNamed := isConstant && bound >= firstNamedConstant
	// Names are taken to differ in value, but nothing says which is the greater.
	if !isConstant || isNamed && comparison != "==" && comparison != "!=" {
		subject += " minus " + strings.Join(right, " ")
		bound = 0
	}

	claim := rangeOf(comparison, bound)
	claim.Subject = n.number(fmt.Sprint(scope, " ", subject))
	claim.Outside = claim.Outside != negated
	claim.Certain = !isNamed && !hasCall(condition) && !mayAssign(condition)
	return claim
}

// rangeOf returns the values that compare so with a bound. It counts in halves, since the quantity
// may be a fraction: x > 0 and x < 1 can both be true.
func rangeOf(comparison string, bound int64) cover.Claim {
	switch comparison {
	case "<", ">=":
		return cover.Claim{Low: 2 * bound, High: math.MaxInt64, Outside: comparison == "<"}
	case ">", "<=":
		return cover.Claim{Low: math.MinInt64, High: 2 * bound, Outside: comparison == ">"}
	}
	return cover.Claim{Low: 2 * bound, High: 2 * bound, Outside: comparison == "!="}
}

// firstNamedConstant is above all literals that are understood. Names in capitals get values from here on.
const firstNamedConstant = 1 << 40

// constant returns the value of a literal, or one that stands for a name in capitals.
func (n *claimNumbering) constant(operand []string) (value int64, isConstant bool) {
	text := strings.Join(operand, "")
	switch {
	case text == "NULL" || text == "nullptr" || text == "false" || text == `'\0'`:
		return 0, true
	case len(text) == 3 && text[0] == '\'':
		return int64(text[1]), true
	case len(operand) == 1 && len(text) > 1 && text[0] >= 'A' && text == strings.ToUpper(text):
		return firstNamedConstant + int64(n.number(text)), true
	}
	value, err := strconv.ParseInt(strings.TrimRight(text, "uUlL"), 0, 40)
	return value, err == nil
}

// withoutNegation strips the parentheses and each "!" that apply to a whole condition.
func withoutNegation(condition []string) (rest []string, negated bool) {
	rest = withoutParentheses(condition)
	for len(rest) > 1 && rest[0] == "!" && len(outerOperators(rest)) == 0 {
		rest = withoutParentheses(rest[1:])
		negated = !negated
	}
	return rest, negated
}

func withoutParentheses(words []string) []string {
	for len(words) > 2 && words[0] == "(" && groupSize(words) == len(words) {
		words = words[1 : len(words)-1]
	}
	return words
}

// groupSize returns the number of words up to the bracket that closes the first, or 1 if that is no bracket.
func groupSize(words []string) int {
	depth := 0
	for i, word := range words {
		switch word {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth <= 0 {
			return i + 1
		}
	}
	return len(words)
}

// looseOperators bind no tighter than a comparison, and tightOperators do.
var (
	looseOperators = strings.Fields("== != < > <= >= & | ^ && || ? = ,")
	tightOperators = strings.Fields("+ - * / % << >>")
)

// outerOperators returns the indexes of the binary operators outside all brackets.
func outerOperators(words []string) (indexes []int) {
	afterOperand := false
	for i := 0; i < len(words); i += groupSize(words[i:]) {
		isOperator := slices.Contains(looseOperators, words[i]) || slices.Contains(tightOperators, words[i])
		if isOperator && afterOperand {
			indexes = append(indexes, i)
		}
		afterOperand = !isOperator && words[i] != "!"
	}
	return indexes
}

// splitComparison cuts a condition at its comparison. If it is not a single one, it is compared with 0.
func splitComparison(condition []string) (left []string, comparison string, right []string) {
	loose := slices.DeleteFunc(outerOperators(condition), func(i int) bool {
		return slices.Contains(tightOperators, condition[i])
	})
	if len(loose) != 1 || mirrored[condition[loose[0]]] == "" {
		return condition, "!=", []string{"0"}
	}
	at := loose[0]
	return withoutParentheses(condition[:at]), condition[at], withoutParentheses(condition[at+1:])
}

// hasCall reports parentheses after a name.
func hasCall(words []string) bool {
	for i := 1; i < len(words); i++ {
		if words[i] == "(" && isWord(words[i-1][0]) {
			return true
		}
	}
	return false
}

// mayAssign reports an assignment, or a call that is given the address of something.
func mayAssign(words []string) bool {
	for i, word := range words {
		passesAddress := word == "&" && i > 0 && (words[i-1] == "(" || words[i-1] == ",")
		if word == "=" || word == "++" || word == "--" || passesAddress {
			return true
		}
	}
	return false
}

// pairedOperators are those of two bytes that matter to a condition. The lexer gives each byte alone.
var pairedOperators = strings.Fields("== != <= >= && || ++ -- -> << >>")

// operatorNames are C++'s other spellings.
var operatorNames = map[string]string{"not": "!", "and": "&&", "or": "||", "not_eq": "!="}

// words returns the tokens of an expression, without comments and preprocessor lines.
func words(text []byte) []string {
	var list []string
	var previous Token
	lexer := NewLexer(CFamily, text)
	for token, more := lexer.Next(); more; token, more = lexer.Next() {
		word := string(text[token.Start:token.End])
		last := len(list) - 1
		switch {
		case token.Kind == Comment || token.InDirective || word == `\`:
			continue
		case last >= 0 && previous.End == token.Start && slices.Contains(pairedOperators, list[last]+word):
			list[last] += word
		case operatorNames[word] != "":
			list = append(list, operatorNames[word])
		default:
			list = append(list, word)
		}
		previous = token
	}
	return list
}
