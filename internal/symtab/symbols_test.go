package symtab

import (
	"maps"
	"testing"
)

func TestOnlyFunctionsWithAResumePartAreCoroutines(t *testing.T) {
	var symbols Symbols
	for _, name := range []string{
		"f", "f.resume", "g.resume.llvm.7", "h", "h.cold", "h.local", "h.resumed",
		"_ZN35_$LT$m..resume..Dot$u20$as$u20$m..Shape$GT$4area17hdab3cdc53997c5c7E",
	} {
		symbols = append(symbols, Symbol{Name: name})
	}
	if got := symbols.Coroutines(); !maps.Equal(got, map[string]bool{"f": true, "g": true}) {
		t.Errorf("got %v", got)
	}
}
