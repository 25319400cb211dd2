package llvm

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// parse sets the flags of a subcommand from its arguments, and returns errAnswered after printing the help or the
// version. In LLVM's syntax a flag has one dash or two, and its value follows "=" or is the next argument.
func (t *tool) parse(set *flagSet, args []string) error {
	args, err := expandResponseFiles(args)
	if err != nil {
		return err
	}
	t.addGenericFlags(set)
	set.given = map[string]bool{}
	for len(args) > 0 {
		switch arg := args[0]; {
		case arg == "--":
			for _, rest := range args[1:] {
				set.positional(rest)
			}
			return nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			set.positional(arg)
			args = args[1:]
		default:
			args, err = t.parseFlag(set, arg, args[1:])
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// parseFlag handles an argument that starts with a dash. Given the arguments after it, it returns those that remain.
func (t *tool) parseFlag(set *flagSet, arg string, rest []string) ([]string, error) {
	undashed := strings.TrimPrefix(arg[1:], "-")
	name, value, hasValue := strings.Cut(undashed, "=")
	if known := set.find(name); known != nil {
		if known.needsValue() && !hasValue {
			if len(rest) == 0 {
				return nil, syntaxErrorf("for the %s option: requires a value!", withDashes(name))
			}
			return rest[1:], set.apply(known, rest[0])
		}
		return rest, set.apply(known, value)
	}

	if isHelp(name) {
		set.printHelp(t.Out, t.name)
		return nil, errAnswered
	}
	if name == "version" {
		return nil, t.printVersion()
	}

	mayBeGroup := set.groupsLetters && len(name) > 1 && !strings.HasPrefix(arg, "--")
	if mayBeGroup && set.find(name[:1]) != nil {
		return set.parseGroup(undashed, rest)
	}
	return nil, syntaxErrorf("Unknown command line argument '%s'.  Try: '%s --help'", arg, t.program())
}

// parseGroup handles the first letter of a group, which must be a flag. The letters after it are its value if it needs
// one. Otherwise they are more flags, and go back in front of the remaining arguments.
func (s *flagSet) parseGroup(letters string, rest []string) ([]string, error) {
	first := s.find(letters[:1])
	if first.needsValue() {
		return rest, s.apply(first, letters[1:])
	}
	return append([]string{"-" + letters[1:]}, rest...), s.apply(first, "")
}

// apply gives a flag its value, and notes that it was given.
func (s *flagSet) apply(f *flag, value string) error {
	if err := f.set(value); err != nil {
		return syntaxErrorf("for the %s option: %v", withDashes(f.names[0]), err)
	}
	s.given[f.names[0]] = true
	return nil
}

func isHelp(name string) bool {
	return slices.Contains([]string{"h", "help", "help-hidden", "help-list", "help-list-hidden"}, name)
}

// printHelp lists the flags by name, in LLVM's layout: some clients search it to learn which flags exist.
func (s *flagSet) printHelp(out io.Writer, program string) {
	fmt.Fprintf(out, "OVERVIEW: %s\n\nUSAGE: %s %s\n\nOPTIONS:\n\n", s.overview, program, s.usage)
	all := append(slices.Clone(s.flags),
		flag{names: []string{"help"}, help: "Display available options"},
		flag{names: []string{"version"}, help: "Display the version of this program"})
	slices.SortFunc(all, func(a, b flag) int { return strings.Compare(a.names[0], b.names[0]) })

	const row = "  %-40s - %s\n"
	for _, f := range all {
		spelling := withDashes(f.names[0])
		if f.needsValue() {
			spelling += "=" + f.placeholder
		}
		fmt.Fprintf(out, row, spelling, f.help)
		for _, alias := range f.names[1:] {
			fmt.Fprintf(out, row, withDashes(alias), "Alias for --"+f.names[0])
		}
	}
}

// withDashes puts one dash before a letter, and two before a word.
func withDashes(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}
