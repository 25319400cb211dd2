// Package policy leaves out of coverage what a team does not count.
//
// A rule looks at one file's code, through its tokens and the compiler's data, and marks a Cut. No rule
// looks at counts: what is left out must not depend on what ran, or a test that is lost could raise a percentage.
package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/source"
	"github.com/profcov/profcov/internal/srcpath"
	"github.com/profcov/profcov/internal/symtab"
)

// Subject is one file as the rules see it.
type Subject struct {
	*cover.File
	// Text is nil if the source cannot be read, or is not what was compiled.
	Text *source.File
	// IsPartial is set if some lines of Text are blank because they are not known.
	// The rules that snapshots save then go by Saved alone.
	IsPartial bool
	// Names is filled only if Rules.NeedNames says so.
	Names *symtab.Table
	// MacroPaths has the local path of every file that definitions refer to.
	MacroPaths []string
	// Earlier stands in for those that have changed since. It is the same for all subjects of one Rules.
	Earlier source.Earlier
	// Saved is what a snapshot says that the rules take. It is taken beside what they find in Text.
	Saved []snapshot.Cut
}

// rule is one reason to leave code out. Its find runs for many files at once.
type rule struct {
	// name is how outputs refer to it.
	name string
	// savedAs is how snapshots refer to it. It is empty for a rule with arguments.
	savedAs string
	find    func(s *Subject, cut *Cut)
	// mayEmpty is set if it is meant to take whole files, and reports those that it may.
	mayEmpty func(file string, text *source.File) bool
	// withoutText is set if it also runs when Subject.Text is nil.
	withoutText bool
	needsNames  bool
}

// kind is a value of --ignore. Its constructor runs once for each report, so a rule can keep what several files share.
type kind struct {
	name    string
	newRule func() rule
}

// kinds are applied in this order, and what two of them would leave out is credited to the first.
var kinds = []kind{
	{name: "tests", newRule: newTestsRule},
	{name: "unreachable", newRule: newUnreachableRule},
	{name: "asserts", newRule: newAssertsRule},
	{name: "exceptions", newRule: newExceptionsRule},
}

// Kinds lists the values of --ignore.
func Kinds() []string {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// Rules are the exclusions of one report. The zero value has none. Any number of goroutines can apply them.
type Rules struct{ rules []rule }

// New returns an error for a setting that cannot be right.
func New(options *config.Options) (*Rules, error) {
	settings := &options.Exclusions
	r := new(Rules)
	if !options.Sources.NoMarkers {
		r.rules = append(r.rules, rule{name: render.MarkersRule, savedAs: render.MarkersRule, find: findMarked})
	}
	if err := (&srcpath.Filter{Include: settings.Expect}).Check(); err != nil {
		return nil, fmt.Errorf("--expect: %w", err)
	}
	for _, name := range settings.Ignore {
		if !slices.Contains(Kinds(), name) {
			return nil, fmt.Errorf("--ignore takes %s, not %q", strings.Join(Kinds(), ", "), name)
		}
	}
	for _, k := range kinds {
		if slices.Contains(settings.Ignore, k.name) {
			chosen := k.newRule()
			chosen.name = "--ignore " + k.name
			chosen.savedAs = k.name
			r.rules = append(r.rules, chosen)
		}
	}
	patterns, err := patternRules(settings)
	r.rules = append(r.rules, patterns...)
	return r, err
}

// NeedNames reports whether some rule looks at the names of functions.
func (r *Rules) NeedNames() bool {
	return slices.ContainsFunc(r.rules, func(r rule) bool { return r.needsNames })
}

// Blank returns an empty account, with an entry for each rule.
func (r *Rules) Blank() []render.Exclusion {
	account := make([]render.Exclusion, len(r.rules))
	for i := range r.rules {
		account[i].Rule = r.rules[i].name
	}
	return account
}

// Result is what the rules did to one file.
type Result struct {
	// Lines are left out altogether.
	Lines cover.LineSet
	// Reasons has, for each line that lost anything, the first rule that took from it.
	Reasons  map[uint32]string
	Problems diag.List
}

// Apply removes from s.File what the rules leave out, and adds how much that was to an account made by Blank.
func (r *Rules) Apply(s *Subject, account []render.Exclusion) Result {
	var result Result
	for i, rule := range r.rules {
		cut := Cut{subject: s}
		if hasText := s.Text != nil && !(s.IsPartial && rule.savedAs != ""); hasText || rule.withoutText {
			rule.find(s, &cut)
		}
		cut.addSaved(&rule)
		result.Problems = append(result.Problems, cut.problems...)
		if !cut.isEmpty() {
			cut.carryOut(&account[i], &result)
			// The other rules would lex a file of tests, and find nothing left in it.
			if rule.mayEmpty != nil && s.Totals() == (cover.Totals{}) {
				break
			}
		}
	}
	return result
}

// CheckSetting returns an error if the values of one flag cannot be right. Flags that are not a rule's pass.
func CheckSetting(flag string, values []string) error {
	var options config.Options
	settings := &options.Exclusions
	fields := map[string]*[]string{
		"ignore":           &settings.Ignore,
		"exclude-macro":    &settings.Macros,
		"exclude-function": &settings.Functions,
		"exclude-line":     &settings.Lines,
		"exclude-branch":   &settings.Branches,
	}
	if fields[flag] == nil {
		return nil
	}
	*fields[flag] = values
	_, err := New(&options)
	return err
}
