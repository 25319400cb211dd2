package llvm

import (
	"fmt"

	"github.com/profcov/profcov/internal/profile"
)

// LLVM's libraries declare flags of their own, which every subcommand of both tools accepts.
// This file has those that concern profiles or output. The rest steer the compiler.

// addGenericFlags completes a subcommand's flags. One that the subcommand has declared itself keeps that meaning.
func (t *tool) addGenericFlags(set *flagSet) {
	if set.find("color") == nil {
		set.boolean(&t.colorErrors, "color", "Use colour in messages; the default is to do so on a terminal")
	}
	var generic flagSet
	for _, name := range []string{
		"print-options", "print-all-options", "disable-symbolication", "enable-name-compression",
		"enable-vtable-value-profiling", "enable-vtable-profile-use", "write-prev-version",
		"static-func-full-module-prefix",
	} {
		generic.boolean(new(bool), name, noEffectHelp)
	}
	for _, name := range []string{
		"crash-diagnostics-dir", "static-func-strip-dirname-prefix",
		"profile-summary-huge-working-set-size-threshold", "profile-summary-large-working-set-size-threshold",
	} {
		generic.text(new(string), name, "<value>", noEffectHelp)
	}
	generic.hotness(new(profile.Hotness))
	for _, f := range generic.flags {
		if set.find(f.names[0]) == nil {
			f.help = noEffectHelp
			set.flags = append(set.flags, f)
		}
	}
}

// noEffectHelp describes a flag that changes nothing in a subcommand, in LLVM either.
const noEffectHelp = "Has no effect on this command"

// hotness declares the flags that say which counts are hot and which are cold, and sets their defaults.
func (s *flagSet) hotness(to *profile.Hotness) {
	*to = profile.DefaultHotness()
	s.cutoff(&to.HotCutoff, "profile-summary-cutoff-hot", "The share of all counts that is hot, in millionths")
	s.cutoff(&to.ColdCutoff, "profile-summary-cutoff-cold", "The share of all counts that is not cold, in millionths")
	s.optionalNumber(&to.HotCount, "profile-summary-hot-count", "The smallest hot count, whatever its share")
	s.optionalNumber(&to.ColdCount, "profile-summary-cold-count", "The largest cold count, whatever its share")
}

// cutoff declares a flag that takes a share of all counts. No summary has a threshold for the whole.
func (s *flagSet) cutoff(to *uint64, names, help string) {
	s.add(names, "<uint>", help, func(text string) (err error) {
		*to, err = parseNumber(text)
		if *to >= profile.CutoffScale {
			return fmt.Errorf("'%s' exceeds the maximum cutoff, which is %d", text, profile.CutoffScale-1)
		}
		return err
	})
}

// optionalNumber declares a flag that takes an unsigned integer, and leaves its variable nil unless it is given.
func (s *flagSet) optionalNumber(to **uint64, names, help string) {
	s.add(names, "<uint>", help, func(text string) error {
		n, err := parseNumber(text)
		*to = &n
		return err
	})
}
