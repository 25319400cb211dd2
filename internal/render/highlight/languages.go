package highlight

import (
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/source"
)

// vocabulary has the keywords and types of a language. It does not change once it is defined.
type vocabulary struct {
	// words has them by their length and their first letter, which leaves one or two to compare.
	words [longestWord + 1][letters][]word
}

type word struct {
	text string
	kind Kind
}

const (
	longestWord = len("reinterpret_cast")
	letters     = 'z' - 'a' + 1
)

func (v *vocabulary) kindOf(text []byte) Kind {
	initial := text[0] - 'a'
	if len(text) > longestWord || initial >= letters {
		return Plain
	}
	for _, candidate := range v.words[len(text)][initial] {
		if candidate.text == string(text) {
			return candidate.kind
		}
	}
	return Plain
}

// add takes words that start with a small letter.
func (v *vocabulary) add(kind Kind, words string) {
	for text := range strings.FieldsSeq(words) {
		alike := &v.words[len(text)][text[0]-'a']
		*alike = append(*alike, word{text: text, kind: kind})
	}
}

// define puts off building a language's tables until a file needs them.
func define(keywords, types string) func() *vocabulary {
	return sync.OnceValue(func() *vocabulary {
		v := new(vocabulary)
		v.add(Keyword, keywords)
		v.add(Type, types)
		return v
	})
}

var vocabularies = [...]func() *vocabulary{
	source.CFamily: define(
		`alignas alignof asm auto break case catch class co_await co_return co_yield concept const const_cast
		consteval constexpr constinit continue decltype default delete do dynamic_cast else enum explicit export
		extern false final for friend goto if inline mutable namespace new noexcept nullptr operator override
		private protected public register reinterpret_cast requires restrict return sizeof static static_assert
		static_cast struct switch template this thread_local throw true try typedef typeid typename union using
		virtual volatile while`,
		`bool char char8_t char16_t char32_t double float int long short signed unsigned void wchar_t size_t
		ssize_t ptrdiff_t int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t uint64_t uintptr_t`),
	source.Rust: define(
		`as async await break const continue crate dyn else enum extern false fn for if impl in let loop match
		mod move mut pub ref return self static struct super trait true type union unsafe use where while`,
		`bool char f32 f64 i8 i16 i32 i64 i128 isize str u8 u16 u32 u64 u128 usize`),
	source.Swift: define(
		`actor as associatedtype async await break case catch class continue default defer deinit do else enum
		extension fallthrough false fileprivate final for func guard if import in init inout internal is let
		mutating nil open override private protocol public repeat rethrows return self static struct subscript
		super switch throw throws true try typealias var where while`, ""),
	source.Braces: define(
		`async await break case catch class const continue default defer do else enum export extends false
		finally for func function if import interface let new null package private public range return static
		struct switch this throw true try type var while`, ""),
	source.Script: define(
		`and as async await break case class continue def do done elif else end except fi finally for from if
		import in is lambda not or pass raise return then try while with yield`, ""),
	source.Unlexed: define("", ""),
}
