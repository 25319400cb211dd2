package wasm

import "testing"

func FuzzImports(f *testing.F) {
	from := func(name, description string) []byte { return append(encodeName("env"), "\x01"+name+description...) }
	f.Add(appendSection([]byte(header), importSection, [][]byte{
		from("f", "\x00\x00"),
		from("t", "\x01\x70\x01\x01\x02"),
		from("m", "\x02\x00\x01"),
		from("g", "\x03\x7f\x01"),
		from("e", "\x04\x00\x00"),
	}))
	f.Fuzz(func(t *testing.T, code []byte) {
		isProvided := func(imported) bool { return false }
		once := redirectImports(code, isProvided)
		once.storage()
		if twice := redirectImports(once.code, isProvided); len(twice.foreign) != len(once.foreign) {
			t.Errorf("%d imports have become %d", len(once.foreign), len(twice.foreign))
		}
	})
}
