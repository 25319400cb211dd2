package highlight

import (
	"path"
	"strings"
	"sync"
)

// language is what sets the tokens of one apart. It does not change once it is defined.
type language struct {
	words map[string]Kind
	// initials has, for each length, the initialBit of every word that long. It spares most lookups.
	initials [longestWord + 1]uint32

	lineComment                 string
	nestsComments, tripleQuotes bool
	// rust turns on lifetimes, attributes, macros, and Rust's forms of string.
	rust bool
}

const longestWord = len("reinterpret_cast")

// initialBit has a bit for each small letter, and is 0 for most other bytes.
func initialBit(first byte) uint32 { return 1 << (first - 'a') }

// define puts off building a language's tables until a file needs them.
func define(l language, keywords, types string) func() *language {
	add := func(kind Kind, words string) {
		for word := range strings.FieldsSeq(words) {
			l.words[word] = kind
			l.initials[len(word)] |= initialBit(word[0])
		}
	}
	return sync.OnceValue(func() *language {
		l.words = map[string]Kind{}
		add(Keyword, keywords)
		add(Type, types)
		return &l
	})
}

var (
	cFamily = define(language{lineComment: "//"},
		`alignas alignof asm auto break case catch class co_await co_return co_yield concept const const_cast
		consteval constexpr constinit continue decltype default delete do dynamic_cast else enum explicit export
		extern false final for friend goto if inline mutable namespace new noexcept nullptr operator override
		private protected public register reinterpret_cast requires restrict return sizeof static static_assert
		static_cast struct switch template this thread_local throw true try typedef typeid typename union using
		virtual volatile while`,
		`bool char char8_t char16_t char32_t double float int long short signed unsigned void wchar_t size_t
		ssize_t ptrdiff_t int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t`)
	rust = define(language{lineComment: "//", nestsComments: true, rust: true},
		`as async await break const continue crate dyn else enum extern false fn for if impl in let loop match
		mod move mut pub ref return self static struct super trait true type union unsafe use where while`,
		`bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize`)
	swift = define(language{lineComment: "//", nestsComments: true, tripleQuotes: true},
		`actor as associatedtype async await break case catch class continue default defer deinit do else enum
		extension fallthrough false fileprivate final for func guard if import in init inout internal is let
		mutating nil open override private protocol public repeat rethrows return self static struct subscript
		super switch throw throws true try typealias var where while`, "")
	// The last two are for the languages that come in through LCOV files.
	braces = define(language{lineComment: "//"},
		`async await break case catch class const continue default defer do else enum export extends false
		finally for func function if import interface let new null package private public range return static
		struct switch this throw true try type var while`, "")
	script = define(language{lineComment: "#", tripleQuotes: true},
		`and as async await break case class continue def do done elif else end except fi finally for from if
		import in is lambda not or pass raise return then try while with yield`, "")
)

// languageOf returns nil for text that is better left plain.
func languageOf(file string) *language {
	switch strings.ToLower(path.Ext(file)) {
	case ".rs":
		return rust()
	case ".swift":
		return swift()
	case ".js", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".java", ".kt", ".cs", ".dart":
		return braces()
	case ".py", ".rb", ".sh", ".pl":
		return script()
	case ".f", ".f90", ".f95", ".adb", ".ads", ".s", ".asm":
		return nil
	}
	// Headers go by many endings, and those of the C++ library by none.
	return cFamily()
}
