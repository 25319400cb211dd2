package symtab

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// maxDemangledLog2 bounds the result, which back references can make exponentially long.
const maxDemangledLog2 = 14

// The library takes more than linear time and stack, so longer names lose their parameters, and then stay mangled.
const (
	longestReadable  = 512
	longestDemangled = 4096
)

// SplitFile separates the "file:" or "file;" that compilers put before a local function's name.
func SplitFile(name string) (file, function string) {
	// Searching from the start is many times faster, and most names have no prefix.
	if !strings.Contains(name, ":") && !strings.Contains(name, ";") {
		return "", name
	}
	if at := strings.LastIndexByte(name, ';'); at >= 0 {
		return name[:at], name[at+1:]
	}
	// The selector of an Objective-C method has colons of its own.
	head, _, _ := strings.Cut(name, "[")
	if at := strings.LastIndexByte(head, ':'); at >= 0 && !strings.Contains(head, "::") {
		return name[:at], name[at+1:]
	}
	return "", name
}

// Demangle returns the source spelling of a C++ or Rust name, without any file prefix.
// Other names come back as they are.
func Demangle(name string) string { return DemangleSymbol(WithoutFile(name)) }

// WithoutFile returns the second part of SplitFile.
func WithoutFile(name string) string {
	_, name = SplitFile(name)
	return name
}

// DemangleSymbol is Demangle for a name that cannot have a file prefix.
func DemangleSymbol(name string) string {
	if !isMangled(name) {
		return name
	}
	return demangle.Filter(name, optionsFor(name)...)
}

// isMangled reports a C++ or Rust symbol that is short enough to demangle.
func isMangled(name string) bool {
	return (strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")) && len(name) <= longestDemangled
}

func optionsFor(name string) []demangle.Option {
	options := []demangle.Option{demangle.LLVMStyle, demangle.MaxLength(maxDemangledLog2)}
	if len(name) > longestReadable {
		options = append(options, demangle.NoParams)
	}
	return options
}

// QualifiedName returns a function's name with its scopes, and without parameters or template
// arguments: "ns::twice" for ns::twice<int>(int). It returns "" if the name is not mangled.
func QualifiedName(name string) string {
	symbol := WithoutFile(name)
	if len(symbol) > longestDemangled {
		return ""
	}
	plain, err := demangle.ToString(symbol,
		demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams, demangle.MaxLength(maxDemangledLog2))
	if err != nil {
		return ""
	}
	return plain
}

// Family returns what the symbols of a function's instantiations share, or "" if the name is not mangled.
// For both ns::twice<int>(int) and ns::twice<long>(long), that is "ns::twice()".
func Family(name string) string {
	plain := QualifiedName(name)
	if plain == "" {
		return ""
	}
	// What is left of the types, as in <Vec<u8> as Drop>::drop, differs too.
	afterTypes := strings.LastIndexByte(plain, '>') + 1
	return plain[afterTypes:] + "()"
}
