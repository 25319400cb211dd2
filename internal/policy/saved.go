package policy

import (
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// A snapshot has no text, and most rules need one. So it keeps the lines that each rule without
// arguments would take, whether or not the rule was asked for. They stand in where the text is gone.

// ForSnapshots returns the rules whose cuts a snapshot keeps.
func ForSnapshots() *Rules {
	// These settings are right, so there is no error.
	rules, _ := New(&config.Options{Exclusions: config.Exclusions{Ignore: Kinds()}})
	return rules
}

// Cuts returns what each rule that needs a text would take from s by itself. It takes nothing. s must have its text.
func (r *Rules) Cuts(s *Subject) (cuts []snapshot.Cut) {
	for _, rule := range r.rules {
		if rule.withoutText {
			continue
		}
		cut := Cut{subject: s}
		rule.find(s, &cut)
		cut.joinSpans()
		cut.markEmptiedLines()
		saved := snapshot.Cut{Rule: rule.savedAs, Lines: members(cut.lines), BranchLines: members(cut.branchLines)}
		if len(saved.Lines)+len(saved.BranchLines) > 0 {
			cuts = append(cuts, saved)
		}
	}
	return cuts
}

func members(set cover.LineSet) (lines []uint32) {
	for line, isMember := range set {
		if isMember && line <= cover.MaxLine {
			lines = append(lines, uint32(line))
		}
	}
	return lines
}

// addSaved marks what the subject's saved cuts have for a rule.
func (c *Cut) addSaved(rule *rule) {
	for _, saved := range c.subject.Saved {
		if saved.Rule != rule.savedAs || rule.savedAs == "" {
			continue
		}
		for _, line := range saved.Lines {
			c.Lines(line, line)
		}
		for _, line := range saved.BranchLines {
			c.BranchesOn(line)
		}
	}
}
