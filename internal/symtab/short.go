package symtab

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Shorten demangles a symbol, and also returns a name for a narrow list: the function's own word after that of
// its class or scope, such as "Box::get" for "int ns::Box<int>::get(long) const". A lambda or closure is named
// after the function that it is in. If the symbol cannot be demangled, both results are the symbol.
func Shorten(symbol string) (short, whole string) {
	if isRust(symbol) {
		whole = DemangleSymbol(symbol)
		return lastScopes(rustScopes(whole)), whole
	}
	if !isMangled(symbol) {
		return symbol, symbol
	}
	options := optionsFor(symbol)
	tree, err := demangle.ToAST(symbol, options...)
	if err != nil {
		return symbol, symbol
	}
	return lastScopes(appendScopes(nil, tree)), demangle.ASTToString(tree, options...)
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

// lastScopes joins the last two scopes that have names, and the nameless ones, in braces, that follow them.
func lastScopes(scopes []string) string {
	first := len(scopes)
	for named := 0; first > 0 && named < 2; first-- {
		if !strings.HasPrefix(scopes[first-1], "{") {
			named++
		}
	}
	return strings.Join(scopes[first:], "::")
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
	word := demangle.ASTToString(tree, demangle.NoTemplateParams, demangle.MaxLength(maxDemangledLog2))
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

// rustScopes returns the words of a Rust path. The demangler has no tree for Rust, but no Rust name has a
// bracket without its partner, as operator<< has. The scope <a::Type<u8> as b::Trait> becomes Type.
func rustScopes(path string) (scopes []string) {
	for i, scope := range splitOutsideBrackets(path, "::") {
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
	if strings.ContainsAny(name[:strings.IndexByte(name+"<", '<')], "([") {
		// A tuple, slice or function has no word of its own.
		return name
	}
	name, _, _ = strings.Cut(name, "<")
	path := strings.LastIndexAny(name, "&* ") + 1
	return name[:path] + name[max(path, strings.LastIndexByte(name, ':')+1):]
}

// splitOutsideBrackets is strings.Split for the separators that are in no kind of bracket.
func splitOutsideBrackets(text, separator string) (parts []string) {
	start, depth := 0, 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '<', '(', '[', '{':
			depth++
		case '>', ')', ']', '}':
			if !strings.HasSuffix(text[:i+1], "->") {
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
