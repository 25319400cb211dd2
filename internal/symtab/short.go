package symtab

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// longestWithParameters limits the C++ symbols whose ShortName has their parameters, which are slow to demangle.
const longestWithParameters = 64

// usualScopes is room enough for the words of most names.
const usualScopes = 6

// ShortName is a function's name for a narrow list.
type ShortName struct {
	// Whole is the demangled name, such as "int ns::Box<int>::get(long) const". A long one lacks its parameters.
	Whole string
	// Scope is the word of its class or namespace, "Box", and Own is its own, "get".
	// A lambda or closure is named after the function that it is in: "get::{lambda}".
	Scope, Own string
}

// Shorten demangles a symbol. If it cannot, the symbol is both Whole and Own.
func Shorten(symbol string) ShortName {
	if !isMangled(symbol) {
		return ShortName{Whole: symbol, Own: symbol}
	}
	if isRust(symbol) {
		whole := DemangleSymbol(symbol)
		return shortName(whole, rustScopes(whole))
	}
	options := optionsFor(symbol)
	if len(symbol) > longestWithParameters {
		options = append(options, demangle.NoParams)
	}
	tree, err := demangle.ToAST(symbol, options...)
	if err != nil {
		return ShortName{Whole: symbol, Own: symbol}
	}
	return shortName(demangle.ASTToString(tree, options...), appendScopes(make([]string, 0, usualScopes), tree))
}

// InstanceName returns what tells a template's instantiations apart, without the return type and the parameters
// that follow from it: "ns::twice<int>" for "int ns::twice<int>(int)". Other names come back as they are.
func InstanceName(symbol string) string {
	if !isMangled(symbol) {
		return symbol
	}
	return demangle.Filter(symbol, demangle.LLVMStyle, demangle.MaxLength(maxDemangledLog2),
		demangle.NoParams, demangle.NoEnclosingParams, demangle.NoABITags)
}

// isRust also knows the older mangling, which is that of C++ with a hash as the last scope.
func isRust(symbol string) bool {
	const hash = "17h0123456789abcdefE"
	return strings.HasPrefix(symbol, "_R") ||
		len(symbol) > len(hash) && strings.HasPrefix(symbol[len(symbol)-len(hash):], "17h")
}

// shortName takes the words of a name, in which those of lambdas and closures are in braces.
func shortName(whole string, words []string) ShortName {
	own := max(0, len(words)-1)
	for own > 0 && strings.HasPrefix(words[own], "{") {
		own--
	}
	name := ShortName{Whole: whole, Own: strings.Join(words[own:], "::")}
	if own > 0 {
		name.Scope = words[own-1]
	}
	return name
}

// appendScopes adds the words of a C++ name, from the outermost scope to the function's own.
func appendScopes(scopes []string, tree demangle.AST) []string {
	const lambda = "{lambda}"
	switch node := tree.(type) {
	case *demangle.Qualified:
		return appendScopes(appendScopes(scopes, node.Scope), node.Name)
	case *demangle.Typed:
		return appendScopes(scopes, node.Name)
	case *demangle.Template:
		return appendScopes(scopes, node.Name)
	case *demangle.TaggedName:
		return appendScopes(scopes, node.Name)
	case *demangle.MethodWithQualifiers:
		return appendScopes(scopes, node.Method)
	case *demangle.EnableIf:
		return appendScopes(scopes, node.Type)
	case *demangle.Constraint:
		return appendScopes(scopes, node.Name)
	case *demangle.Clone:
		return appendScopes(scopes, node.Base)
	case *demangle.Closure:
		return append(scopes, lambda)
	}
	word := wordOf(tree)
	switch {
	case word == "(anonymous namespace)":
		return scopes
	case strings.HasPrefix(word, "$_"):
		// This is clang's name for a lambda that other units cannot see.
		return append(scopes, lambda)
	case word == "operator()" && len(scopes) > 0 && scopes[len(scopes)-1] == lambda:
		return scopes
	}
	return append(scopes, word)
}

func wordOf(tree demangle.AST) string {
	if plain, isPlain := tree.(*demangle.Name); isPlain {
		return plain.Name
	}
	return demangle.ASTToString(tree, demangle.NoTemplateParams, demangle.MaxLength(maxDemangledLog2))
}

// rustScopes returns the words of a Rust path. The demangler has no tree for Rust, but no Rust name has a
// bracket without its partner, as operator<< has. The scope <a::Type<u8> as b::Trait> becomes Type.
func rustScopes(path string) []string {
	parts := splitOutsideBrackets(path, "::")
	scopes := parts[:0]
	for i, scope := range parts {
		inner, isBracketed := strings.CutPrefix(scope, "<")
		inner, isImpl := strings.CutPrefix(strings.TrimSuffix(inner, ">"), "impl ")
		switch {
		case !isBracketed:
			word, _, _ := strings.Cut(scope, "<")
			scopes = append(scopes, word)
		case isImpl:
			traitAndType := splitOutsideBrackets(inner, " for ")
			scopes = append(scopes, rustType(traitAndType[len(traitAndType)-1]))
		case i == 0:
			scopes = append(scopes, rustType(splitOutsideBrackets(inner, " as ")[0]))
		}
	}
	return scopes
}

// rustType drops the modules and the arguments of a type: &mut a::List<u8> is &mut List.
func rustType(name string) string {
	head, _, _ := strings.Cut(name, "<")
	if strings.ContainsAny(head, "([") {
		// A tuple, slice or function has no word of its own.
		return name
	}
	path := strings.LastIndexAny(head, "&* ") + 1
	return head[:path] + head[max(path, strings.LastIndexByte(head, ':')+1):]
}

// splitOutsideBrackets is strings.Split for the separators that are in no kind of bracket.
func splitOutsideBrackets(text, separator string) []string {
	parts := make([]string, 0, usualScopes)
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '<', '(', '[', '{':
			depth++
		case '>', ')', ']', '}':
			if isArrow := i > 0 && text[i-1] == '-'; !isArrow {
				depth--
			}
		case separator[0]:
			if depth == 0 && i >= start && strings.HasPrefix(text[i:], separator) {
				parts = append(parts, text[start:i])
				start = i + len(separator)
			}
		}
	}
	return append(parts, text[start:])
}
