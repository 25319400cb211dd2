package cargo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOwnInstrumentationFollowsCargosPrecedence(t *testing.T) {
	const inBuild = "[build]\r\nrustflags = ['-C', 'instrument-coverage']\r\n"
	for _, test := range []struct {
		config, env string
		want        bool
	}{
		{want: false},
		{config: inBuild, want: true},
		{config: "\ufeff" + inBuild, want: true},
		{config: "# rustflags = ['-Cinstrument-coverage']", want: false},
		{config: inBuild, env: "RUSTFLAGS=-Dwarnings", want: false},
		{config: inBuild + "[target.a-b]\nrustflags = '-g'", want: false},
		{config: "[target.a-b]\nrustflags = '-g -Cinstrument-coverage'", want: true},
		{config: "[target.other]\nrustflags = '-Cinstrument-coverage'", want: false},
		{config: "[target.'cfg(unix)']\nrustflags = '-Cinstrument-coverage'", want: true},
		{env: "RUSTFLAGS=-Cinstrument-coverage=off", want: false},
		{env: "RUSTFLAGS=-Cprofile-generate=x", want: true},
		{env: "CARGO_ENCODED_RUSTFLAGS=-C\x1finstrument-coverage", want: true},
		{env: "CARGO_TARGET_A_B_RUSTFLAGS=-Cinstrument-coverage", want: true},
	} {
		root := t.TempDir()
		home := filepath.Join(root, ".cargo")
		if err := os.Mkdir(home, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(home, "config.toml"), []byte(test.config), 0o666); err != nil {
			t.Fatal(err)
		}
		name, value, _ := strings.Cut(test.env, "=")
		env := map[string]string{"CARGO_HOME": filepath.Join(root, "absent"), name: value}
		s := readSettings(commandLine{"cargo", "test"}, filepath.Join(root, "member"), func(name string) (string, bool) {
			value, isSet := env[name]
			return value, isSet
		})
		if got := s.instrumentItself("a-b"); got != test.want {
			t.Errorf("with %q and %q: got %v, want %v", test.config, test.env, got, test.want)
		}
	}
}

func TestOnlyCargosOwnOptionsAreChanged(t *testing.T) {
	command := commandLine(strings.Fields("cargo +nightly --color never run --target-dir a -- --target-dir b"))
	if got := command[command.subcommand()]; got != "run" {
		t.Errorf("the subcommand is %q, want run", got)
	}
	want := commandLine(strings.Fields("cargo +nightly --color never run --target-dir c -- --target-dir b"))
	if got := command.with("--target-dir", "c"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
