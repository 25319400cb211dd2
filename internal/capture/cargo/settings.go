package cargo

import (
	"bytes"
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// flagSeparator parts the words of CARGO_ENCODED_RUSTFLAGS and its kin.
const flagSeparator = "\x1f"

// settings are what the user has told cargo, by --config, the environment and the config.toml files.
type settings struct {
	lookupEnv func(string) (string, bool)
	// options are from --config, and win over the environment, which wins over files. Each has its strongest first.
	options, files []configFile
}

// configFile is what profcov needs of one config.toml, or of one --config.
type configFile struct {
	Alias  map[string]wordList
	Build  buildTable
	Target map[string]targetTable
	// base is the folder that a relative path starts at.
	base string
}

type buildTable struct {
	flagTable
	Target           wordList
	WorkspaceWrapper string `toml:"rustc-workspace-wrapper"`
}

type targetTable struct {
	flagTable
	Runner wordList
}

type flagTable struct{ Rustflags, Rustdocflags wordList }

// wordList is a setting that is an array of words, or one string of them.
type wordList any

func wordsOf(setting wordList) (words []string) {
	if text, isText := setting.(string); isText {
		return strings.Fields(text)
	}
	items, _ := setting.([]any)
	for _, item := range items {
		text, _ := item.(string)
		words = append(words, text)
	}
	return words
}

// readSettings passes over what it cannot read, since cargo will say what is wrong with it.
func readSettings(command commandLine, current string, lookupEnv func(string) (string, bool)) *settings {
	s := &settings{lookupEnv: lookupEnv}
	for _, value := range slices.Backward(command.values("--config")) {
		if exists(value) {
			s.options = append(s.options, readConfig(value))
		} else {
			s.options = append(s.options, parseConfig([]byte(value), current))
		}
	}
	var folders []string
	for folder := current; ; folder = filepath.Dir(folder) {
		folders = append(folders, filepath.Join(folder, ".cargo"))
		if folder == filepath.Dir(folder) {
			break
		}
	}
	userHome, _ := os.UserHomeDir()
	if home := cmp.Or(s.getenv("CARGO_HOME"), filepath.Join(userHome, ".cargo")); !slices.Contains(folders, home) {
		folders = append(folders, home)
	}
	for _, folder := range folders {
		// The older name wins where there are both.
		path := filepath.Join(folder, "config")
		if !exists(path) {
			path += ".toml"
		}
		s.files = append(s.files, readConfig(path))
	}
	return s
}

func readConfig(path string) configFile {
	path, _ = filepath.Abs(path)
	text, _ := os.ReadFile(path)
	return parseConfig(bytes.TrimPrefix(text, []byte("\ufeff")), filepath.Dir(filepath.Dir(path)))
}

func parseConfig(text []byte, base string) configFile {
	file := configFile{base: base}
	_ = toml.Unmarshal(text, &file)
	return file
}

func (s *settings) getenv(name string) string {
	value, _ := s.lookupEnv(name)
	return value
}

func (s *settings) all() []configFile { return slices.Concat(s.options, s.files) }

// withoutAlias returns a command with the words that its subcommand stands for, if that is an alias.
func (s *settings) withoutAlias(command commandLine) commandLine {
	at := command.subcommand()
	if at < 0 || slices.Contains(runningCommands, command[at]) {
		return command
	}
	for _, file := range s.all() {
		if alias := wordsOf(file.Alias[command[at]]); alias != nil {
			return slices.Concat(command[:at], commandLine(alias), command[at+1:])
		}
	}
	return command
}

// target returns the triple that the settings build for, or "" for the host.
func (s *settings) target() string {
	if triple := s.getenv("CARGO_BUILD_TARGET"); triple != "" {
		return triple
	}
	for _, file := range s.all() {
		if triples := wordsOf(file.Build.Target); len(triples) > 0 {
			return triples[0]
		}
	}
	return ""
}

// workspaceWrapper returns the user's own wrapper around rustc for the workspace's crates, or "".
func (s *settings) workspaceWrapper(current string) string {
	inEnvironment := func(name string) []configFile {
		return []configFile{{Build: buildTable{WorkspaceWrapper: s.getenv(name)}, base: current}}
	}
	if value, isSet := s.lookupEnv(wrapperVariable); isSet && value == "" {
		return ""
	}
	sources := slices.Concat(
		inEnvironment(wrapperVariable), s.options, inEnvironment("CARGO_BUILD_"+wrapperVariable), s.files)
	for _, source := range sources {
		program := source.Build.WorkspaceWrapper
		if program == "" {
			continue
		}
		if filepath.IsAbs(program) || filepath.Base(program) == program {
			return program
		}
		return filepath.Join(source.base, program)
	}
	return ""
}

// flags returns what cargo gives a compiler; variable is RUSTFLAGS or RUSTDOCFLAGS. Cargo takes only the first
// source that has any: the encoded variable, the plain one, the tables of the target, the table "build".
// The conditions of tables such as [target.'cfg(unix)'] are not evaluated, so their flags are returned apart.
func (s *settings) flags(variable, triple string) (certain, conditional []string) {
	if value, isSet := s.lookupEnv("CARGO_ENCODED_" + variable); isSet {
		return strings.FieldsFunc(value, func(r rune) bool { return string(r) == flagSeparator }), nil
	}
	if value, isSet := s.lookupEnv(variable); isSet {
		return strings.Fields(value), nil
	}
	pick := func(table flagTable) []string {
		if variable == "RUSTFLAGS" {
			return wordsOf(table.Rustflags)
		}
		return wordsOf(table.Rustdocflags)
	}
	var ofTarget, ofBuild []string
	for _, file := range slices.Backward(s.all()) {
		ofBuild = append(ofBuild, pick(file.Build.flagTable)...)
		ofTarget = append(ofTarget, pick(file.Target[triple].flagTable)...)
		for _, name := range slices.Sorted(maps.Keys(file.Target)) {
			if strings.HasPrefix(name, "cfg(") {
				conditional = append(conditional, pick(file.Target[name].flagTable)...)
			}
		}
	}
	tripleInName := strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToUpper(triple))
	ofTarget = append(ofTarget, strings.Fields(s.getenv("CARGO_TARGET_"+tripleInName+"_"+variable))...)
	if len(ofTarget) > 0 {
		return ofTarget, conditional
	}
	return append(ofBuild, strings.Fields(s.getenv("CARGO_BUILD_"+variable))...), conditional
}

// instrumentItself reports whether a build for a triple gets counters from the user's own settings:
// for coverage or PGO, in Rust or in the C code that a build script compiles.
func (s *settings) instrumentItself(triple string) bool {
	if s.getenv("CARGO_LLVM_COV") != "" {
		return true
	}
	certain, conditional := s.flags("RUSTFLAGS", triple)
	forC := strings.Fields(s.getenv("CFLAGS") + " " + s.getenv("CXXFLAGS"))
	return slices.ContainsFunc(slices.Concat(certain, conditional, forC), instruments)
}

// instruments reports whether one word among a compiler's flags asks for counters.
func instruments(flag string) bool {
	for _, prefix := range []string{"-C", "--codegen=", "-Z"} {
		flag = strings.TrimPrefix(flag, prefix)
	}
	name, value, _ := strings.Cut(strings.ReplaceAll(flag, "_", "-"), "=")
	switch name {
	case "instrument-coverage":
		return !slices.Contains([]string{"n", "no", "off", "false", "0"}, value)
	case "profile-generate", "--coverage", "-fprofile-arcs", "-fprofile-generate", "-fprofile-instr-generate":
		return true
	}
	return false
}
