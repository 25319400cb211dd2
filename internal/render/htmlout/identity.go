package htmlout

import (
	"strings"
	"time"

	"github.com/profcov/profcov/internal/diag"
)

// Identity tells a report from the others of its project. A part that is zero is not shown.
type Identity struct {
	// Commits are those that were measured. There are several only if snapshots of different commits were added up.
	Commits []string
	// Date is shown as a day in UTC, so that two runs on the same inputs give the same bytes.
	Date time.Time
	// Diff is the revision or the file that the user named. DiffBase is the commit at which git began the diff.
	Diff, DiffBase string
}

// shortHash is long enough to be unique in all but the largest repositories.
func shortHash(commit string) string { return commit[:min(len(commit), 10)] }

// windowTitle is the <title> of the page about a subject, such as a file. That of the index has no subject.
// What differs most between a reader's tabs comes first.
func (o *Options) windowTitle(subject string) string {
	var parts []string
	if subject != "" {
		parts = append(parts, subject)
	}
	parts = append(parts, o.Title)
	if len(o.Commits) == 1 {
		parts = append(parts, shortHash(o.Commits[0]))
	}
	return strings.Join(parts, " · ")
}

// identity adds the line that goes with the title in a page's header, or nothing if nothing is known.
func (m *markup) identity(o *Options) {
	opening := "<p class=identity>"
	add := func(format string, args ...any) {
		m.raw(opening)
		m.printf(format, args...)
		opening = " · "
	}
	if len(o.Commits) == 1 {
		add(`<span>Commit <code title="%s">%s</code></span>`, o.Commits[0], shortHash(o.Commits[0]))
	} else if len(o.Commits) > 1 {
		add(`<span title="%s">%s</span>`, strings.Join(o.Commits, " "), diag.Count(len(o.Commits), "commit"))
	}
	if !o.Date.IsZero() {
		add("<time>%s</time>", o.Date.UTC().Format(time.DateOnly))
	}
	switch {
	case o.Diff == "":
	case o.DiffBase == "":
		add("<span>Changes in <code>%s</code></span>", o.Diff)
	case strings.HasPrefix(o.DiffBase, o.Diff):
		add(`<span>Changes since <code title="%s">%s</code></span>`, o.DiffBase, shortHash(o.DiffBase))
	default:
		add(`<span>Changes since %s, <code title="%s">%s</code></span>`, o.Diff, o.DiffBase, shortHash(o.DiffBase))
	}
	if opening == " · " {
		m.raw("</p>")
	}
}
