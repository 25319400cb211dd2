package source

import (
	"slices"
	"strings"
)

// This file tells, from the head of a declaration, what its brace opens. Macros can hide anything,
// so what is not plain is taken to be optional. That can miss a stale build, but raises no false alarm.

var (
	classWords = []string{"struct", "class", "union", "enum"}
	// notNames take parentheses, and name no function.
	notNames = []string{
		"__attribute__", "__declspec", "alignas", "_Alignas", "decltype", "noexcept", "throw", "requires", "_Pragma",
	}
	// afterParameters may stand between the parameters of a function and its body.
	afterParameters = []string{"(", "const", "noexcept", "override", "final", "&"}
	builtInTypes    = []string{"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"}
	// inertAttributes do not change whether rustc records a function.
	inertAttributes = []string{
		"allow", "cold", "deny", "deprecated", "doc", "expect", "inline", "must_use", "no_mangle", "track_caller", "warn",
	}
)

// parameters returns where in the head the first parenthesis after a name is, or 0.
func (o *outliner) parameters() int {
	for i := 1; i < len(o.head); i++ {
		before := o.head[i-1]
		if o.word(o.head[i]) == "(" && o.tokens[before].Kind == Identifier && !slices.Contains(notNames, o.word(before)) {
			return i
		}
	}
	return 0
}

func (o *outliner) classifyC() (blockKind, Definition) {
	// The parameters of an old-style function end in a semicolon.
	if len(o.head) == 0 {
		return functionBlock, Definition{optional: true}
	}
	lastAt := o.head[len(o.head)-1]
	last := o.word(lastAt)
	isTemplate := o.headHas("template")
	parameters := o.parameters()
	isOperator := o.headHas("operator")
	endsLikeFunction := slices.Contains(afterParameters, last) && last != "final" || last == "{"
	switch {
	case o.headHas("namespace"):
		return scopeBlock, Definition{elidable: last == "namespace"}
	case o.tokens[lastAt].Kind == String:
		return scopeBlock, Definition{}
	case o.headHas("=") && !isOperator && !isTemplate, last == "=", last == "requires":
		return valueBlock, Definition{}
	case o.headHas(classWords...) && (!endsLikeFunction || o.namesClass(parameters)):
		return scopeBlock, Definition{optional: isTemplate || parameters > 0, elidable: true}
	case !o.headHas("("), !endsLikeFunction && o.initialisesMember(parameters):
		return valueBlock, Definition{}
	case isOperator || parameters == 0:
		return functionBlock, Definition{optional: true}
	}
	name := o.word(o.head[parameters-1])
	return functionBlock, Definition{
		Name:     name,
		optional: isTemplate || isMacroName(name) || !o.isPlainFunction(parameters),
		elidable: !isCUnit(o.path) || o.statics[name] || o.countTypes(o.head[:parameters-1]) > 1,
	}
}

// namesClass reports a head such as "struct PACKED(4)".
func (o *outliner) namesClass(parameters int) bool {
	return parameters < 2 || slices.Contains(classWords, o.word(o.head[parameters-2]))
}

// initialisesMember reports a head such as "Box() : size".
func (o *outliner) initialisesMember(parameters int) bool {
	for i := parameters; parameters > 0 && i+1 < len(o.head); i++ {
		if o.word(o.head[i]) == ":" && slices.Contains(afterParameters, o.word(o.head[i-1])) {
			return true
		}
	}
	return false
}

func isMacroName(name string) bool { return len(name) > 1 && name == strings.ToUpper(name) }

// isPlainFunction reports a head with a type or a scope before the name, and nothing that may keep
// the compiler from recording the function.
func (o *outliner) isPlainFunction(parameters int) bool {
	if parameters < 2 || o.headHas("consteval", "friend", "__attribute__", "__device__", "__global__", "@", "[") {
		return false
	}
	// In C++, a macro may stand for "template <...>", and a parameter of type auto makes a template.
	isCxx := !hasEnding(o.path, ".c")
	if isCxx && slices.ContainsFunc(o.head[:parameters], func(at int) bool { return isMacroName(o.word(at)) }) {
		return false
	}
	for at := o.head[parameters]; at < o.Closer(o.head[parameters]); at++ {
		if o.word(at) == "auto" {
			return false
		}
	}
	next := parameters + 1
	return next == len(o.head) || o.word(o.head[next]) != "("
}

// countTypes counts the words before a function's name that could each be its type. With more than one,
// the others are static, inline, or macros that may stand for them.
func (o *outliner) countTypes(words []int) (count int) {
	hasBuiltIn := false
	depth := 0
	for _, at := range words {
		switch word := o.word(at); {
		case word == "<":
			depth++
		case word == ">":
			depth--
		case word == "static", word == "inline", word == "constexpr":
			count += 2
		case depth > 0, o.tokens[at].Kind != Identifier, o.word(at+1) == ":":
		case slices.Contains(builtInTypes, word):
			hasBuiltIn = true
		case word != "const" && word != "extern" && !slices.Contains(classWords, word):
			count++
		}
	}
	if hasBuiltIn {
		count++
	}
	return count
}

func (o *outliner) classifyRust() (blockKind, Definition) {
	var d Definition
	for i, at := range o.head {
		switch word := o.word(at); {
		case word == "[" && (o.word(at-1) == "#" || o.word(at-1) == "!"):
			d.optional = d.optional || !slices.Contains(inertAttributes, o.word(at+1))
		case word == "fn" && i+1 < len(o.head) && o.tokens[o.head[i+1]].Kind == Identifier:
			d.Name = o.word(o.head[i+1])
			return functionBlock, d
		case word == "impl", word == "mod", word == "trait":
			return scopeBlock, d
		case word == "=":
			return valueBlock, d
		}
	}
	// This is a type, or a macro, whose functions may never be compiled.
	return scopeBlock, Definition{optional: true}
}
