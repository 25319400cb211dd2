package lcovout

import (
	"strconv"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/lcov"
)

// decisionGroup is all that LCOV knows a decision by.
type decisionGroup struct{ line, terms uint64 }

func groupOf(d *cover.Decision) decisionGroup {
	return decisionGroup{line: uint64(d.Start.Line()), terms: uint64(d.Tally().Total)}
}

// appendDecisions renders the conditions that can be covered. Their text is their number, as from gcov,
// and has their origin too unless that is the one which the record's test names.
func appendDecisions(dst []byte, decisions []cover.Decision, named cover.Origin) []byte {
	origins := map[decisionGroup][]cover.Origin{}
	needsOrigins := map[decisionGroup]bool{}
	if named == cover.FromElsewhere {
		for i := range decisions {
			group := groupOf(&decisions[i])
			origins[group] = append(origins[group], decisions[i].Origin)
			needsOrigins[group] = needsOrigins[group] || decisions[i].Origin != named
		}
	}
	var senses cover.Tally
	for i := range decisions {
		group := groupOf(&decisions[i])
		var term uint64
		for j := range decisions[i].Conditions {
			c := &decisions[i].Conditions[j]
			if c.Constant {
				continue
			}
			text := strconv.FormatUint(term, 10)
			if needsOrigins[group] {
				text = lcov.TermText(term, origins[group])
			}
			for value, sense := range [2]string{cover.False: "f,", cover.True: "t,"} {
				// A pair of test vectors shows both senses at once.
				var count uint64
				if c.Covered() || c.Decided[value] {
					count = 1
				}
				senses.Count(count > 0)
				dst = AppendNumbers(dst, "MCDC:", ',', group.line, group.terms)
				dst = AppendNumbers(dst, sense, ',', count, term)
				dst = append(append(dst, text...), '\n')
			}
			term++
		}
	}
	if senses.Total == 0 {
		return dst
	}
	return AppendTally(dst, "MC", senses)
}
