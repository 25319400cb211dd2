package config

import (
	"strings"
	"testing"
)

func parseIn(folder, text string) (*Settings, error) {
	s := &Settings{Path: "p.toml", Folder: folder, Values: map[string][]string{}}
	return s, s.parse([]byte(text))
}

func TestAFaultInTheSettingsHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nexclued = ['a']":                       `p.toml:2: "exclued" is no key; the nearest is "exclude"`,
		"strict = 'yes'":                          "p.toml:1: strict takes true or false",
		"\n\nexclude = [1]":                       "p.toml:3: exclude takes a list",
		"\n[fail-under]\nlimes = 3":               `p.toml:2: "limes" is no metric`,
		"fail-under = {}":                         "p.toml:1: fail-under takes a table",
		"\nlcov = '../a'":                         "p.toml:2: lcov must stay within",
		"lcov = '.git/hooks/pre-commit'":          "p.toml:1: lcov must stay within",
		"pid = 1":                                 "p.toml:1: pid can be given only as the flag",
		"\nexclude = ['a'":                        "p.toml:2:",
		"[[component]]\nname='a'\n[[component]]":  "p.toml:3: a component needs a name",
		"[[component]]\nname='a'\ninclde = ['b']": `p.toml:3: "inclde" is no key; the nearest is "include"`,
	} {
		if _, err := parseIn(t.TempDir(), text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", text, err, want)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("exclude = ['a']\nfail-under.lines = 9.5\n[[component]]\nname = 'b'\n[component.fail-under]\npatch = 1")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseIn(folder, text); err != nil && !strings.HasPrefix(err.Error(), "p.toml:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
