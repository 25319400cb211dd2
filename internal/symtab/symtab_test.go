package symtab

import (
	"slices"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/testkit"
)

func randomNames(seed, count, longest int) []string {
	random := testkit.Random(seed)
	names := make([]string, count)
	for i := range names {
		name := make([]byte, random.IntN(longest))
		for j := range name {
			name[j] = byte(2 + random.IntN(254))
		}
		names[i] = string(name)
	}
	return names
}

func TestNamesHashTogetherAsTheyDoAlone(t *testing.T) {
	for seed := range 200 {
		names := randomNames(seed, 1+seed%40, 300)
		for i, hash := range hashEach(strings.Join(names, separator), nil) {
			if hash != Hash(names[i]) {
				t.Fatalf("seed %d: name %d, of %d bytes", seed, i, len(names[i]))
			}
		}
	}
}

func BenchmarkHashNames(b *testing.B) {
	text := strings.Join(randomNames(1, 10000, 400), separator)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		hashEach(text, nil)
	}
}

func TestHashIsTheStartOfTheMD5(t *testing.T) {
	// The MD5 of "main" is fad58de7366495db4650cfefac2fcd61.
	if got := Hash("main"); got != 0xdb956436e78dd5fa {
		t.Errorf("got %#x", got)
	}
}

func TestNamesAreKnownAfterResolve(t *testing.T) {
	table := NewTable()
	if _, err := table.AddSection("a.out", AppendSection(nil, []string{"main", "_Z4worki"})); err != nil {
		t.Fatal(err)
	}
	if _, found := table.Lookup(Hash("main")); found {
		t.Error("a name is known before Resolve")
	}
	if problems := table.Resolve(t.Context()); len(problems) > 0 {
		t.Fatal(problems)
	}
	if got := table.Display(Hash("_Z4worki")); got != "work(int)" {
		t.Errorf("got %q", got)
	}
	if got := table.Name(0xabc); got != "unnamed_0000000000000abc" {
		t.Errorf("got %q", got)
	}
}

func TestFingerprintsIgnorePaddingAndOrder(t *testing.T) {
	table := NewTable()
	a := AppendSection(nil, []string{"a"})
	b := AppendSection(nil, []string{"b"})
	plain, _ := table.AddSection("x", slices.Concat(a, b))
	padded, _ := table.AddSection("y", slices.Concat(b, []byte{0, 0}, a))
	fewer, _ := table.AddSection("z", a)
	if plain != padded || plain == fewer {
		t.Errorf("got %#x, %#x and %#x", plain, padded, fewer)
	}
}

func TestDamageLosesOnlyItsOwnBlock(t *testing.T) {
	notZlib := []byte{9, 3, 'b', 'a', 'd'}
	cutShort := []byte{9, 0, 'x'}
	section := slices.Concat(notZlib, AppendSection(nil, []string{"f"}), cutShort)
	table := NewTable()
	if _, err := table.AddSection("a.out", section); err == nil {
		t.Error("a block that is cut short passed")
	}
	problems := table.Resolve(t.Context())
	if len(problems) != 1 || problems[0].Code != diag.NamesMalformed || problems[0].File != "a.out" {
		t.Errorf("got %v", problems)
	}
	if got := table.Name(Hash("f")); got != "f" {
		t.Errorf("the sound block gave %q", got)
	}
}

func TestSpellingsOfAName(t *testing.T) {
	for _, c := range []struct{ name, demangled, family, canonical string }{
		{"main", "main", "", "main"},
		{"a.c:helper", "helper", "", "a.c:helper"},
		{"a.c;work.llvm.123", "work.llvm.123", "", "a.c;work"},
		{"f.__uniq.7.cold", "f.__uniq.7.cold", "", "f.__uniq.7"},
		{"-[View setX:y:]", "-[View setX:y:]", "", "-[View setX:y:]"},
		{"a.cc:_ZL4worki", "work(int)", "work()", "a.cc:_ZL4worki"},
		{"_ZN2ns5twiceIiEEvT_", "void ns::twice<int>(int)", "ns::twice()", "_ZN2ns5twiceIiEEvT_"},
		{"_ZN2ns5twiceIlEEvT_", "void ns::twice<long>(long)", "ns::twice()", "_ZN2ns5twiceIlEEvT_"},
	} {
		got := []string{Demangle(c.name), Family(c.name), Canonical(c.name)}
		if want := []string{c.demangled, c.family, c.canonical}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}

func TestATargetIsFoundByItsCanonicalNameIfThatIsUnambiguous(t *testing.T) {
	table := NewTable()
	table.AddNames([]string{"one.llvm.1", "two.llvm.1", "two.llvm.2"})
	table.Resolve(t.Context())
	lookup := table.Targets()
	if name, _ := lookup(Hash("one")); name != "one.llvm.1" {
		t.Errorf("got %q", name)
	}
	if name, found := lookup(Hash("two")); found {
		t.Errorf("guessed %q", name)
	}
}

func TestNamesThatWereNotWantedComeWithTheNextResolve(t *testing.T) {
	for seed := range 20 {
		names := slices.Compact(slices.Sorted(slices.Values(randomNames(seed, 1+30*seed, 40))))
		table := NewTable()
		for block := range slices.Chunk(names, 200) {
			if _, err := table.AddSection("a.out", AppendSection(nil, append(block, "last"))); err != nil {
				t.Fatal(err)
			}
		}
		known := func() (found []string) {
			hashAt := func(i int) uint64 { return Hash(names[i]) }
			table.LookupEach(len(names), hashAt, func(_ int, name string) { found = append(found, name) })
			return found
		}
		isOdd := func(hash uint64) bool { return hash%2 == 1 }
		table.ResolveOnly(t.Context(), isOdd)
		wanted := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isOdd(Hash(name)) })
		if got := known(); !slices.Equal(got, wanted) {
			t.Fatalf("seed %d: %d names are known, and not the %d wanted", seed, len(got), len(wanted))
		}
		table.Resolve(t.Context())
		if got := known(); !slices.Equal(got, names) {
			t.Fatalf("seed %d: %d of %d names are known", seed, len(got), len(names))
		}
	}
}

func TestADamagedBlockIsReportedOnce(t *testing.T) {
	table := NewTable()
	const plainSize, packedSize = 9, 2
	if _, err := table.AddSection("a.out", []byte{plainSize, packedSize, 0xff, 0xff}); err != nil {
		t.Fatal(err)
	}
	first := table.ResolveOnly(t.Context(), func(uint64) bool { return true })
	if second := table.Resolve(t.Context()); len(first) != 1 || len(second) != 0 {
		t.Errorf("first %v, and then %v", first, second)
	}
}
