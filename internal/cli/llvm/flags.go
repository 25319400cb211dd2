package llvm

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// flag is one option of a subcommand.
type flag struct {
	// names has the long name first, and then its aliases. None has dashes in front.
	names []string
	// placeholder stands for the value in the help, as "<file>" does. A flag without one is a switch, which takes a
	// value only after "=".
	placeholder string
	help        string
	// set checks and stores a value. It is called each time that the flag is given.
	set func(text string) error
}

func (f *flag) needsValue() bool { return f.placeholder != "" }

// flagSet is the syntax of one subcommand. The methods in this file declare its flags, and tool.parse sets them.
// They take a flag's names in one string, as in "output o". A variable's value before parsing is its default.
type flagSet struct {
	overview, usage string
	flags           []flag
	// positional is called with each argument that is no flag.
	positional func(string)
	// groupsLetters lets "-bc" stand for "-b -c", and "-odir" for "-o dir", as gcov does.
	groupsLetters bool
	// given has the long names of the flags that were on the command line.
	given map[string]bool
}

// add declares a flag of any kind.
func (s *flagSet) add(names, placeholder, help string, set func(string) error) {
	s.flags = append(s.flags, flag{names: strings.Fields(names), placeholder: placeholder, help: help, set: set})
}

// find returns the flag with that name or alias, or nil.
func (s *flagSet) find(name string) *flag {
	for i := range s.flags {
		if slices.Contains(s.flags[i].names, name) {
			return &s.flags[i]
		}
	}
	return nil
}

// boolean declares a switch, which "-name=false" turns off.
func (s *flagSet) boolean(to *bool, names, help string) {
	s.add(names, "", help, func(text string) error {
		switch text {
		case "", "true", "TRUE", "True", "1":
			*to = true
		case "false", "FALSE", "False", "0":
			*to = false
		default:
			return fmt.Errorf("'%s' is invalid value for boolean argument! Try 0 or 1", text)
		}
		return nil
	})
}

// text declares a flag that takes any text. The last one given wins.
func (s *flagSet) text(to *string, names, placeholder, help string) {
	s.add(names, placeholder, help, func(text string) error {
		*to = text
		return nil
	})
}

// list declares a flag that may be repeated, and collects its values in order.
func (s *flagSet) list(to *[]string, names, placeholder, help string) {
	s.add(names, placeholder, help, func(text string) error {
		*to = append(*to, text)
		return nil
	})
}

// number declares a flag that takes an unsigned integer.
func (s *flagSet) number(to *uint64, names, help string) {
	s.add(names, "<uint>", help, func(text string) (err error) {
		*to, err = parseNumber(text)
		return err
	})
}

// parseNumber reads an unsigned integer, whose prefix may give its base, as in 0x10.
func parseNumber(text string) (uint64, error) {
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil {
		return 0, syntaxErrorf("'%s' value invalid for uint argument!", text)
	}
	return n, nil
}

// decimal declares a flag that takes a floating-point number.
func (s *flagSet) decimal(to *float64, names, help string) {
	s.add(names, "<number>", help, func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return syntaxErrorf("'%s' value invalid for floating point argument!", text)
		}
		*to = value
		return nil
	})
}

// choice declares a flag that takes one of the words in choices, which are joined as in "text|html".
func (s *flagSet) choice(to *string, names, choices, help string) {
	s.add(names, choices, help, func(text string) error {
		if !slices.Contains(strings.Split(choices, "|"), text) {
			return syntaxErrorf("Cannot find option named '%s'! Expected %s", text, choices)
		}
		*to = text
		return nil
	})
}

// oneOf declares switches that exclude each other, such as -text and -binary. The name of the last one given is stored.
func (s *flagSet) oneOf(to *string, helpByName map[string]string) {
	for name, help := range helpByName {
		s.add(name, "", help, func(value string) error {
			if value != "" {
				return syntaxErrorf("does not allow a value! '%s' specified.", value)
			}
			*to = name
			return nil
		})
	}
}

// threads declares -j, which can only lower the number of workers. No result depends on it.
func (s *flagSet) threads() {
	s.add("num-threads j", "<uint>", "Use at most this many threads", func(text string) error {
		n, err := parseNumber(text)
		if n > 0 && n < uint64(runtime.GOMAXPROCS(0)) {
			runtime.GOMAXPROCS(int(n))
		}
		return err
	})
}

// Some flags of llvm-profdata change no result for instrumentation profiles, in LLVM either. Scripts pass them
// whatever the kind of profile, so they are accepted, and the help says this of them.
const inertHelp = "Has no effect on instrumentation profiles"

// inertValues declares such flags that take a value.
func (s *flagSet) inertValues(names ...string) {
	for _, name := range names {
		s.text(new(string), name, "<value>", inertHelp)
	}
}
