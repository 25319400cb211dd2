package policy

import (
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// A snapshot has no text, and most rules need one. So it keeps what each rule without
// arguments would take, whether or not the rule was asked for. That stands in where the text is gone.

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
		saved.Items = cut.singleItems()
		if len(saved.Lines)+len(saved.BranchLines)+len(saved.Items) > 0 {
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

// eachItem visits the file's functions, regions, sides and decisions, each with its index and the set that marks it.
func (c *Cut) eachItem(visit func(item snapshot.Item, marks *indexSet, index uint32)) {
	f := c.subject.File
	itemAt := func(kind snapshot.ItemKind, place cover.Place) snapshot.Item {
		return snapshot.Item{Kind: kind, Span: place.Span, InMacro: place.InMacro}
	}
	for i := range f.Functions {
		visit(snapshot.Item{Kind: snapshot.FunctionItem, Span: f.Functions[i].Span}, &c.functions, uint32(i))
	}
	for i := range f.Regions {
		visit(itemAt(snapshot.RegionItem, f.Regions[i].Place), &c.regions, uint32(i))
	}
	for i := range f.Outcomes {
		item := itemAt(snapshot.SideItem, f.Outcomes[i].Place)
		item.Side = f.Outcomes[i].Side
		visit(item, &c.outcomes, uint32(i))
	}
	for i := range f.Decisions {
		visit(itemAt(snapshot.DecisionItem, f.Decisions[i].Place), &c.decisions, uint32(i))
	}
}

// singleItems returns what the cut takes from lines that it does not take whole. Its spans must be joined.
// An item is left out if it also stands for something that stays, as one of gcov's may, which have no columns.
func (c *Cut) singleItems() []snapshot.Item {
	if len(c.spans)+len(c.functions)+len(c.regions)+len(c.outcomes)+len(c.decisions) == 0 {
		return nil
	}
	taken := map[snapshot.Item]bool{}
	var kept []snapshot.Item
	c.eachItem(func(item snapshot.Item, marks *indexSet, index uint32) {
		line := item.Start.Line()
		isBranch := item.Kind == snapshot.SideItem || item.Kind == snapshot.DecisionItem
		switch {
		case c.lines.Has(line), isBranch && c.branchLines.Has(line):
		case marks.Has(index), c.inSpan(item.Start):
			taken[item] = true
		default:
			kept = append(kept, item)
		}
	})
	for _, item := range kept {
		delete(taken, item)
	}
	return slices.Collect(maps.Keys(taken))
}

// markItems undoes singleItems.
func (c *Cut) markItems(items []snapshot.Item) {
	if len(items) == 0 {
		return
	}
	isTaken := make(map[snapshot.Item]bool, len(items))
	for _, item := range items {
		isTaken[item] = true
	}
	c.eachItem(func(item snapshot.Item, marks *indexSet, index uint32) {
		if isTaken[item] {
			marks.Add(index, index+1)
		}
	})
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
		c.markItems(saved.Items)
	}
}
