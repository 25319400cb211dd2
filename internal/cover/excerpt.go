package cover

import (
	"cmp"
	"slices"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
)

// Piece is one part of compiled code: a function's own text, or a macro that it uses.
type Piece struct {
	*Compiled
	Part int32
}

// Key is equal for pieces that have the same text and counts, in their macros too.
func (p Piece) Key() uint64 {
	key, regions := uint64(p.Files[p.Part]), p.Shape.In(p.Part)
	for i := range regions {
		r := &regions[i]
		key = hashtab.Mix(hashtab.Mix(r.Key(key), p.count(r.Count)), p.count(r.False))
		key += uint64(r.Kind)<<2 | uint64(min(r.Count, 1)<<1|min(r.False, 1))
		if r.Kind == Expansion {
			key = hashtab.Mix(key, Piece{p.Compiled, int32(r.Target)}.Key())
		}
	}
	return key
}

// MemberKey is equal for the members that have the same counts.
func (c *Compiled) MemberKey(member int) (key uint64) {
	if c.runs != nil && c.runs[member] != nil {
		for _, counts := range append([][]uint64{c.runs[member].Counts}, c.runs[member].Damaged...) {
			for _, count := range counts {
				key = hashtab.Mix(key, count)
			}
		}
	}
	return key
}

// Excerpt is the coverage of one instantiation, or of one use of a macro, by itself.
type Excerpt struct {
	// File indexes the paths that definitions refer to.
	File uint32
	Span
	Lines     []Line
	Uncovered []Span
	Outcomes  []Outcome
}

// Excerpter reuses its storage, so a result lasts until the next call. The zero value is ready.
type Excerpter struct {
	excerpt   Excerpt
	flattener Flattener
	counted   []Counted
	branches  []branchCounts
	values    []Value
	member    group
}

type branchCounts struct {
	*Region
	counts [2]uint64
}

// Of adds up pieces that have the same text.
func (x *Excerpter) Of(pieces ...Piece) *Excerpt {
	e := &x.excerpt
	*e = Excerpt{File: pieces[0].Files[pieces[0].Part], Span: Span{Start: endOfFile}, Lines: e.Lines[:0], Uncovered: e.Uncovered[:0], Outcomes: e.Outcomes[:0]}
	x.counted, x.branches = x.counted[:0], x.branches[:0]
	for _, piece := range pieces {
		regions := piece.Shape.In(piece.Part)
		for i := range regions {
			r := &regions[i]
			if e.Start, e.End = min(e.Start, r.Start), max(e.End, r.End); r.Kind.HasLines() {
				x.counted = append(x.counted, Counted{r.Span, piece.count(r.Count), r.Kind})
			} else if r.Kind.IsBranch() {
				x.branches = append(x.branches, branchCounts{r, [2]uint64{piece.count(r.Count), piece.count(r.False)}})
			}
		}
	}
	segments := x.flattener.Flatten(x.counted, profile.Add)
	e.Lines, e.Uncovered = AppendLines(e.Lines, segments), AppendUncovered(e.Uncovered, segments)
	x.sumBranches()
	return e
}

func (x *Excerpter) sumBranches() {
	slices.SortFunc(x.branches, func(a, b branchCounts) int { return a.Span.Compare(b.Span) })
	for i := range x.branches {
		b := &x.branches[i]
		if i > 0 && x.branches[i-1].Span == b.Span {
			profile.AddCounts(b.counts[:], x.branches[i-1].counts[:], 1)
		}
		if i+1 == len(x.branches) || x.branches[i+1].Span != b.Span {
			x.excerpt.Outcomes = AppendOutcomes(x.excerpt.Outcomes, Place{Span: b.Span}, b.Region, b.counts)
		}
	}
}

// AppendOutcomes adds the sides of a branch that the compiler left.
func AppendOutcomes(outcomes []Outcome, place Place, branch *Region, counts [2]uint64) []Outcome {
	number := uint32(len(outcomes))
	for side, slot := range [2]Slot{SideTrue: branch.Count, SideFalse: branch.False} {
		if slot != 0 {
			outcomes = append(outcomes, Outcome{place, number, Side(side), counts[side]})
		}
	}
	return outcomes
}

// OfMember returns the function's own text with the counts of one of its members.
func (x *Excerpter) OfMember(c *Compiled, member int) *Excerpt {
	if c.runs == nil || len(c.Members) == 1 {
		return x.Of(Piece{c, c.Shape.Main})
	}
	values := bulk.Grow(x.member.Values[:0], c.Shape.Slots())[:c.Shape.Slots()]
	clear(values)
	x.member = group{Compiled: Compiled{Definition: c.Definition, Values: values}}
	if run := c.runs[member]; run != nil {
		x.member.add(new(Instantiation), run, &x.values)
	}
	return x.Of(Piece{&x.member.Compiled, c.Shape.Main})
}

// Use is a macro at the place where it is written.
type Use struct {
	Site Span
	// Pieces has its text as each compiled function has it.
	Pieces []Piece
}

// UsesIn lists the macros that some pieces use directly, in the order of the text.
func UsesIn(pieces []Piece) []Use {
	type sited struct {
		Span
		Piece
	}
	count := 0
	for _, piece := range pieces {
		for _, r := range piece.Shape.In(piece.Part) {
			if r.Kind == Expansion {
				count++
			}
		}
	}
	all := make([]sited, 0, count)
	for _, piece := range pieces {
		regions := piece.Shape.In(piece.Part)
		for i := range regions {
			if r := &regions[i]; r.Kind == Expansion && len(piece.Shape.In(int32(r.Target))) > 0 {
				all = append(all, sited{r.Span, Piece{piece.Compiled, int32(r.Target)}})
			}
		}
	}
	// A macro may be defined otherwise in another build. The use then has the first definition.
	start := func(p Piece) Position { return p.Shape.In(p.Part)[0].Start }
	slices.SortFunc(all, func(a, b sited) int {
		return cmp.Or(a.Span.Compare(b.Span), cmp.Compare(start(a.Piece), start(b.Piece)))
	})
	slab, uses := make([]Piece, 0, len(all)), make([]Use, 0, len(all))
	for _, s := range all {
		if len(uses) == 0 || uses[len(uses)-1].Site != s.Span {
			uses = append(uses, Use{s.Span, slab[len(slab):]})
		}
		if use := &uses[len(uses)-1]; len(use.Pieces) == 0 || start(use.Pieces[0]) == start(s.Piece) {
			use.Pieces, slab = append(use.Pieces, s.Piece), slab[:len(slab)+1]
		}
	}
	return uses
}
