package pertest

import "testing"

func TestMethodsOfRustGoByTheirPlainPaths(t *testing.T) {
	for name, want := range map[string]string{
		"<app::Stack<alloc::Vec<u8>> as core::Drop>::drop": "app::Stack::drop",
		"<app::Stack>::push::<u8>":                         "app::Stack::push",
		"app::operator<":                                   "app::operator<",
	} {
		if got := plainPath(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func TestNearMisses(t *testing.T) {
	cases := map[string]bool{"parse": true, "prase_number": true, "parse_numbr": true, "print_list": false}
	for typed, want := range cases {
		if got := isNear("parse_number", typed); got != want {
			t.Errorf("%s gives %v", typed, got)
		}
	}
}
