package htmlout

import "github.com/profcov/profcov/internal/cover"

// isIdiom reports the branch of a while (0) or while (1), written at span in s. One that was never reached though
// the code around it ran is the very side that the totals miss, so it does not count as one.
func isIdiom(branch []cover.Outcome, s *styledSource, span cover.Span, aroundRan bool) bool {
	return len(branch) == 1 && (branch[0].Count > 0 || !aroundRan) && isLiteral(s.textOf(span))
}

func isLiteral(text string) bool {
	return text == "0" || text == "1" || text == "false" || text == "true"
}

// appendBranchesToShow adds the outcomes of a line but for idioms.
func (p *page) appendBranchesToShow(outcomes []cover.Outcome, d *details) []cover.Outcome {
	for branch := range cover.Branches(d.Outcomes) {
		s, span := p.writtenAt(branch[0].Place, branch[0].MacroFile, branch[0].MacroText)
		if !isIdiom(branch, s, span, d.Count > 0) {
			outcomes = append(outcomes, branch...)
		}
	}
	return outcomes
}

// arePlain reports whether each branch of a line has a true and a false side, and its text on that line.
// Most do, and the script can build their table from four numbers each.
func arePlain(outcomes []cover.Outcome) bool {
	for branch := range cover.Branches(outcomes) {
		first := &branch[0]
		hasText := !first.InMacro && first.Start.Column() > 0 && first.Start < first.End
		isOnLine := first.Start.Line() == first.End.Line()
		if len(branch) != 2 || first.Side != cover.SideTrue || !hasText || !isOnLine {
			return false
		}
	}
	return true
}

// plainBranches adds an attribute to a row. For each branch, it lists where the text starts and ends,
// and how often it was true and false.
func (p *page) plainBranches(d *details) {
	text := p.source.Line(d.Number)
	separator := " data-b="
	for branch := range cover.Branches(d.Outcomes) {
		from := p.source.Offset(d.Number, branch[0].Start)
		to := p.source.Offset(d.Number, branch[0].End)
		p.raw(separator)
		p.number(uint64(scriptLength(text[:from])))
		p.markup = appendNumbers(p.markup, scriptLength(text[:to]))
		for i := range branch {
			p.raw(",")
			p.number(p.shownCount(branch[i].Count))
		}
		separator = ","
	}
}

func (p *page) branchTable(outcomes []cover.Outcome) {
	p.raw("<table class=branches>")
	for branch := range cover.Branches(outcomes) {
		p.branch(branch)
	}
	p.raw("</table>")
}

func (p *page) branch(outcomes []cover.Outcome) {
	first := &outcomes[0]
	p.raw("<tr><th>")
	p.quote(p.quotationOf(first.Place, first.MacroFile, first.MacroText), "branch")
	var total float64
	for _, outcome := range outcomes {
		total += float64(outcome.Count)
	}
	for _, outcome := range outcomes {
		if outcome.Count == 0 {
			p.raw("<td class=w>never ")
			p.raw(outcome.Label())
			continue
		}
		p.raw("<td>" + outcome.Label() + " ")
		p.count(outcome.Count)
		if p.BranchPercents {
			p.printf(" (%.2f%%)", 100*float64(outcome.Count)/total)
		}
	}
}
