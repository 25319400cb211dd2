package source

import (
	"path"
	"slices"
	"strings"
)

// Language is a family of languages whose tokens end by the same rules.
type Language uint8

// The languages. Braces and Script are for those that come in through LCOV files.
const (
	// CFamily is C, C++ and Objective-C.
	CFamily Language = iota
	Rust
	Swift
	// Braces is Go, Java, JavaScript and their like.
	Braces
	// Script is a language whose comments start with #.
	Script
	// Unlexed is a language that the lexer does not know, such as Fortran. Its text has no tokens.
	Unlexed
)

// LanguageOf goes by the ending of a path.
func LanguageOf(file string) Language {
	switch strings.ToLower(path.Ext(file)) {
	case ".rs":
		return Rust
	case ".swift":
		return Swift
	case ".js", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".java", ".kt", ".cs", ".dart":
		return Braces
	case ".py", ".rb", ".sh", ".pl":
		return Script
	case ".f", ".for", ".f77", ".f90", ".f95", ".f03", ".f08", ".adb", ".ads", ".mod", ".s", ".asm":
		return Unlexed
	}
	// Headers go by many endings, and those of the C++ library by none.
	return CFamily
}

// isCUnit reports, by the ending of its path, a file of the C family that is compiled by itself.
func isCUnit(file string) bool {
	return hasEnding(file, ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".cu", ".m", ".mm")
}

// isCHeader reports, by the ending of its path, a file of the C family that others include.
func isCHeader(file string) bool {
	return hasEnding(file, ".h", ".hh", ".hpp", ".hxx", ".h++", ".inc", ".inl", ".ipp", ".tcc", ".cuh")
}

func hasEnding(file string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(file)))
}
