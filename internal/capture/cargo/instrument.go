package cargo

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// runningCommands are the subcommands that build the workspace's code and run it.
var runningCommands = []string{"test", "t", "run", "r", "bench", "nextest"}

// Build is a call of cargo, changed so that it instruments the workspace. It belongs to the caller.
type Build struct {
	// Args is the command, with the program first.
	Args []string
	// Env is to be added to the environment.
	Env []string
	// Folder is the target folder, which no other build uses.
	Folder   string
	Doctests Doctests
}

// Doctests says how much of what doctests run is counted.
type Doctests uint8

const (
	// NoDoctests is for a command that runs none.
	NoDoctests Doctests = iota
	// Uncounted doctests have flags of the user's that profcov cannot add to.
	Uncounted
	// PartlyCounted doctests are deleted as they end, with the mapping of the generic and inline code that they have.
	PartlyCounted
	// Counted doctests are kept, which takes a nightly toolchain.
	Counted
)

// Instrument prepares a command that is to run in the current folder and environment. It returns nil if the command is
// to run as it is: if it is not cargo, runs no code, instruments by its own settings, or has no workspace that cargo
// can read. The only files that it touches are the doctests of an earlier Build, which it removes.
func Instrument(args []string) (*Build, error) {
	if !commandLine(args).isCargo() {
		return nil, nil
	}
	current, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := readSettings(args, current, os.LookupEnv)
	command := s.withoutAlias(args)
	at := command.subcommand()
	if at < 0 || !slices.Contains(runningCommands, command[at]) {
		return nil, nil
	}
	s = readSettings(command, current, os.LookupEnv)
	triple := cmp.Or(cmp.Or(command.values("--target")...), s.target(), hostOf(command))
	if s.instrumentItself(triple) {
		return nil, nil
	}
	usual := usualFolder(command)
	if usual == "" {
		return nil, nil
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Join(usual, "profcov"))
	if err != nil {
		return nil, err
	}
	build := &Build{
		Args:   command.with("--target-dir", folder),
		Folder: folder,
		Env: []string{
			"CARGO_TARGET_DIR=" + folder,
			"CARGO_BUILD_BUILD_DIR=" + folder,
			wrapperVariable + "=" + self,
			activeVariable + "=1",
		},
	}
	// Under another profcov run, the wrapper is this program already, and the user's is passed on as it is.
	if own := s.workspaceWrapper(current); own != self {
		build.Env = append(build.Env, innerVariable+"="+own)
	}
	doctests := filepath.Join(folder, "doctests")
	if runsDoctests(command) {
		build.addDoctests(s, triple, doctests)
	}
	return build, os.RemoveAll(doctests)
}

// ask runs a tool of the command's toolchain. It returns "" if that fails.
func ask(command commandLine, tool string, args ...string) string {
	output, err := exec.Command(tool, slices.Concat(command.toolchain(), args)...).Output()
	if err != nil {
		return ""
	}
	return string(output)
}

func hostOf(command commandLine) string {
	_, rest, _ := strings.Cut(ask(command, command[0], "-vV"), "host: ")
	host, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(host)
}

// usualFolder returns the target folder that a command would use, or "" if cargo finds no workspace.
func usualFolder(command commandLine) string {
	args := []string{"metadata", "--no-deps", "--format-version=1"}
	for _, option := range []string{"--manifest-path", "--config", "-Z"} {
		for _, value := range command.values(option) {
			args = append(args, option, value)
		}
	}
	var metadata struct {
		Folder string `json:"target_directory"`
	}
	if json.Unmarshal([]byte(ask(command, command[0], args...)), &metadata) != nil {
		return ""
	}
	return cmp.Or(cmp.Or(command.values("--target-dir")...), metadata.Folder)
}

// runsDoctests is true for "cargo test" unless it selects other targets.
func runsDoctests(command commandLine) bool {
	selectors := []string{"--lib", "--bin", "--bins", "--test", "--tests", "--example", "--examples",
		"--bench", "--benches", "--all-targets", "--no-run"}
	for _, word := range command {
		if word == "--" {
			break
		}
		if name, _, _ := strings.Cut(word, "="); slices.Contains(selectors, name) {
			return false
		}
	}
	return slices.Contains([]string{"test", "t"}, command[command.subcommand()])
}

// addDoctests has rustdoc instrument the doctests, and keep them in a folder if it can.
func (b *Build) addDoctests(s *settings, triple, folder string) {
	own, conditional := s.flags("RUSTDOCFLAGS", triple)
	if len(conditional) > 0 {
		// The variable would hide them.
		b.Doctests = Uncounted
		return
	}
	b.Doctests = PartlyCounted
	flags := append(own, "-Cinstrument-coverage")
	help := ask(b.Args, cmp.Or(s.getenv("RUSTDOC"), "rustdoc"), "-Zunstable-options", "--help")
	if strings.Contains(help, "--doctest-build-arg") {
		b.Doctests = Counted
		// A doctest's own lines are a comment in its file, and must not count. What it instantiates keeps its counters.
		flags = append(flags, "-Zunstable-options",
			"--doctest-build-arg=-Zcrate-attr=feature(coverage_attribute)",
			"--doctest-build-arg=-Zcrate-attr=coverage(off)")
		// rustdoc refuses to have these options twice.
		ownText := strings.Join(own, " ")
		if !strings.Contains(ownText, "--persist-doctests") {
			flags = append(flags, "--persist-doctests="+folder)
		}
		// Merged doctests have the same name in every package, and would overwrite each other.
		if strings.Contains(help, "--merge-doctests") && !strings.Contains(ownText, "--merge-doctests") {
			flags = append(flags, "--merge-doctests=no")
		}
	} else if strings.Contains(triple, "-linux-gnu") {
		// The build ID in a deleted doctest's profile would make the report ask for its binary.
		flags = append(flags, "-Clink-arg=-Wl,--build-id=none")
	}
	b.Env = append(b.Env, "CARGO_ENCODED_RUSTDOCFLAGS="+strings.Join(flags, flagSeparator))
}
