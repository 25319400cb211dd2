package highlight

import (
	"strings"
	"sync"

	"github.com/profcov/profcov/internal/source"
)

// vocabulary has the keywords and types of a language. It does not change once it is defined.
type vocabulary struct {
	words map[string]Kind
	// initials has, for each length, the initialBit of every word that long. It spares most lookups.
	initials [longestWord + 1]uint32
}

const longestWord = len("reinterpret_cast")

// initialBit has a bit for each small letter, and is 0 for most other bytes.
func initialBit(first byte) uint32 { return 1 << (first - 'a') }

func (v *vocabulary) kindOf(word []byte) Kind {
	if len(word) > longestWord || v.initials[len(word)]&initialBit(word[0]) == 0 {
		return Plain
	}
	return v.words[string(word)]
}

func (v *vocabulary) add(kind Kind, words string) {
	for word := range strings.FieldsSeq(words) {
		v.words[word] = kind
		v.initials[len(word)] |= initialBit(word[0])
	}
}

// define puts off building a language's tables until a file needs them.
func define(keywords, types string) func() *vocabulary {
	return sync.OnceValue(func() *vocabulary {
		v := &vocabulary{words: map[string]Kind{}}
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
