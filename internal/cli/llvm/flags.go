package llvm

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// flag is one option. LLVM's syntax takes one dash or two, and never groups or glues.
type flag struct {
	// names has the long name first.
	names []string
	// value describes the argument. A flag without one takes a value only after "=".
	value, help string
	set         func(text string) error
}

type flagSet struct {
	usage, overview string
	flags           []flag
	given           map[string]bool
	// positional gets each argument that is no flag.
	positional func(string)
	// groupsLetters lets "-bc" stand for "-b -c", as gcov does.
	groupsLetters bool
}

func (s *flagSet) add(names, value, help string, set func(string) error) {
	s.flags = append(s.flags, flag{strings.Fields(names), value, help, set})
}

func parseBool(text string) (bool, error) {
	switch text {
	case "", "true", "TRUE", "True", "1":
		return true, nil
	case "false", "FALSE", "False", "0":
		return false, nil
	}
	return false, fmt.Errorf("'%s' is invalid value for boolean argument! Try 0 or 1", text)
}

func (s *flagSet) boolean(to *bool, names, help string) {
	s.add(names, "", help, func(text string) (err error) { *to, err = parseBool(text); return err })
}

func (s *flagSet) text(to *string, names, value, help string) {
	s.add(names, value, help, func(text string) error { *to = text; return nil })
}

func (s *flagSet) list(to *[]string, names, value, help string) {
	s.add(names, value, help, func(text string) error { *to = append(*to, text); return nil })
}

func parseNumber(text string) (uint64, error) {
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		return 0, fmt.Errorf("'%s' value invalid for uint argument", text)
	}
	return n, nil
}

func (s *flagSet) number(to *uint64, names, help string) {
	s.add(names, "<uint>", help, func(text string) (err error) { *to, err = parseNumber(text); return err })
}

func (s *flagSet) decimal(to *float64, names, help string) {
	s.add(names, "<number>", help, func(text string) (err error) {
		if *to, err = strconv.ParseFloat(text, 64); err != nil {
			return fmt.Errorf("'%s' value invalid for floating point argument", text)
		}
		return nil
	})
}

func (s *flagSet) choice(to *string, names, choices, help string) {
	s.add(names, choices, help, func(text string) error {
		if *to = text; !slices.Contains(strings.Split(choices, "|"), text) {
			return fmt.Errorf("'%s' is not one of %s", text, choices)
		}
		return nil
	})
}

// oneOf adds flags that each choose themselves.
func (s *flagSet) oneOf(to *string, help map[string]string) {
	for name, text := range help {
		s.add(name, "", text, func(value string) error {
			if *to = name; value != "" {
				return fmt.Errorf("does not allow a value! '%s' specified", value)
			}
			return nil
		})
	}
}

// threads adds -j. No result depends on it.
func (s *flagSet) threads() {
	s.add("num-threads j", "<uint>", "Use at most this many threads", func(text string) error {
		n, err := parseNumber(text)
		if n > 0 && n < uint64(runtime.GOMAXPROCS(0)) {
			runtime.GOMAXPROCS(int(n))
		}
		return err
	})
}

func (s *flagSet) find(name string) *flag {
	if at := slices.IndexFunc(s.flags, func(f flag) bool { return slices.Contains(f.names, name) }); at >= 0 {
		return &s.flags[at]
	}
	return nil
}

// parse returns errAnswered after printing help or the version.
func (t *tool) parse(s *flagSet, args []string) error {
	args, err := expandResponseFiles(args)
	if err != nil {
		return err
	}
	s.given = map[string]bool{}
	for onlyPositionals := false; len(args) > 0; {
		arg := args[0]
		args = args[1:]
		name, value, hasValue := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-"), "-"), "=")
		f := s.find(name)
		switch {
		case onlyPositionals || arg == "-" || !strings.HasPrefix(arg, "-"):
			s.positional(arg)
			continue
		case arg == "--":
			onlyPositionals = true
			continue
		case f != nil:
		case isHelp(name):
			s.printHelp(t.Out, t.name)
			return errAnswered
		case name == "version":
			return t.printVersion()
		case s.groupsLetters && len(name) > 1 && arg[1] != '-' && s.find(name[:1]) != nil:
			if f = s.find(name[:1]); f.value != "" {
				value, hasValue = arg[2:], true
			} else {
				args, value = append([]string{"-" + arg[2:]}, args...), ""
			}
		default:
			return fmt.Errorf("%s: Unknown command line argument; try '%s --help'", arg, t.name)
		}
		if f.value != "" && !hasValue {
			if len(args) == 0 {
				return fmt.Errorf("for the --%s option: requires a value", f.names[0])
			}
			value, args = args[0], args[1:]
		}
		if err := f.set(value); err != nil {
			return fmt.Errorf("for the --%s option: %w", f.names[0], err)
		}
		s.given[f.names[0]] = true
	}
	return nil
}

func isHelp(name string) bool {
	return slices.Contains([]string{"h", "help", "help-hidden", "help-list", "help-list-hidden"}, name)
}

func (s *flagSet) printHelp(out io.Writer, program string) {
	fmt.Fprintf(out, "OVERVIEW: %s\n\nUSAGE: %s %s\n\nOPTIONS:\n\n", s.overview, program, s.usage)
	all := append(slices.Clone(s.flags), flag{names: []string{"help"}, help: "Display available options"}, flag{names: []string{"version"}, help: "Display the version of this program"})
	slices.SortFunc(all, func(a, b flag) int { return strings.Compare(a.names[0], b.names[0]) })
	for _, f := range all {
		for i, name := range f.names {
			spelling, help := "--"+name, f.help
			if len(name) == 1 {
				spelling = spelling[1:]
			}
			if i > 0 {
				help = "Alias for --" + f.names[0]
			} else if f.value != "" {
				spelling += "=" + f.value
			}
			fmt.Fprintf(out, "  %-40s - %s\n", spelling, help)
		}
	}
}
