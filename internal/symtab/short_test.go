package symtab

import (
	"strings"
	"testing"
)

func TestShorten(t *testing.T) {
	for symbol, want := range map[string]string{
		"main":                            "main",
		"_Z":                              "_Z",
		"_R":                              "_R",
		"_ZNK2ns3BoxIiE3getEl":            "Box::get",
		"_ZN2nslsIiEERSoS1_RKNS_1AIT_EE":  "ns::operator<<",
		"_ZN12_GLOBAL__N_14nameB5cxx11Ev": "name",
		"_ZN1AI1BILb1ELi3EEED2Ev":         "A::~A",
		"_ZZ4mainENKUliE0_clEi":           "main::{lambda}",
		"_ZZ4mainENK3$_0clEv":             "main::{lambda}",
		"_RINvMNtCs1_1a2deNtB3_6Number5visitNtNtB5_5value7VisitorEB5_": "Number::visit",
		"_RINvCs1_1a1fFEuEB2_":                                               "a::f",
		"_RINvCs1_1a1fFEhEB2_":                                               "a::f",
		"_RNCNvXCs1_1aNtB4_1SNtB4_1T1f0B4_":                                  "S::f::{closure#0}",
		"_RNvXCs1_1aQINtB2_1ShENtB2_1T1f":                                    "&mut S::f",
		"_ZN1a12Vec$LT$T$GT$4push17h0123456789abcdefE":                       "Vec::push",
		"_ZN1a37_$LT$impl$u20$a..T$u20$for$u20$u8$GT$1f17h0123456789abcdefE": "u8::f",
	} {
		name := Shorten(symbol)
		short, whole := strings.TrimPrefix(name.Scope+"::"+name.Own, "::"), name.Whole
		if short != want || whole != DemangleSymbol(symbol) {
			t.Errorf("%s: %q and %q, want %q and %q", symbol, short, whole, want, DemangleSymbol(symbol))
		}
	}
}

func TestInstanceName(t *testing.T) {
	for symbol, want := range map[string]string{
		"plain":                 "plain",
		"_ZN2ns5twiceIiEET_S1_": "ns::twice<int>",
		"_RINvCs1_1a1fhEB2_":    "a::f::<u8>",
	} {
		if got := InstanceName(symbol); got != want {
			t.Errorf("%s: %q, want %q", symbol, got, want)
		}
	}
}
