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
	key := uint64(p.Files[p.Part])
	regions := p.regions()
	for i := range regions {
		r := &regions[i]
		key = r.Key(key)
		key = hashtab.Mix(key, p.count(r.Count))
		key = hashtab.Mix(key, p.count(r.False))
		// A side that was folded away differs from one that never ran.
		liveSides := min(r.Count, 1)<<1 | min(r.False, 1)
		key += uint64(r.Kind)<<2 | uint64(liveSides)
		if r.Kind == Expansion {
			key = hashtab.Mix(key, p.expand(r).Key())
		}
	}
	return key
}

func (p Piece) regions() []Region { return p.Shape.In(p.Part) }

// start is where the first region starts. There must be one.
func (p Piece) start() Position { return p.regions()[0].Start }

// expand returns the piece that one of p's expansion regions leads to.
func (p Piece) expand(expansion *Region) Piece {
	return Piece{Compiled: p.Compiled, Part: int32(expansion.Target)}
}

// MemberKey is equal for the members that have the same counts.
func (c *Compiled) MemberKey(member int) (key uint64) {
	if c.runs == nil || c.runs[member] == nil {
		return 0
	}
	run := c.runs[member]
	for _, count := range run.Counts {
		key = hashtab.Mix(key, count)
	}
	for _, counts := range run.Damaged() {
		for _, count := range counts {
			key = hashtab.Mix(key, count)
		}
	}
	return key
}

// Excerpt is the coverage of one instantiation, or of one use of a macro, by itself.
// Its lists are those of a File. It belongs to the Excerpter that made it.
type Excerpt struct {
	// File indexes the paths that definitions refer to.
	File uint32
	Span
	Lines     []Line
	Uncovered []Span
	Outcomes  []Outcome
}

// Excerpter makes excerpts. It belongs to one goroutine and reuses its storage, so a result lasts until
// the next call. The zero value is ready.
type Excerpter struct {
	excerpt   Excerpt
	flattener Flattener
	counted   []Counted
	branches  []branchCounts
	// member is a group of one, for OfMember, and values is the scratch space to evaluate it.
	member group
	values []Value
}

// branchCounts is a branch with the counts of its sides, indexed by Side.
type branchCounts struct {
	*Region
	counts [2]uint64
}

// Of adds up one or more pieces that have the same text.
func (x *Excerpter) Of(pieces ...Piece) *Excerpt {
	e := &x.excerpt
	*e = Excerpt{
		File:      pieces[0].Files[pieces[0].Part],
		Span:      Span{Start: endOfFile},
		Lines:     e.Lines[:0],
		Uncovered: e.Uncovered[:0],
		Outcomes:  e.Outcomes[:0],
	}
	x.counted = x.counted[:0]
	x.branches = x.branches[:0]
	for _, piece := range pieces {
		x.addPiece(piece)
	}
	segments := x.flattener.Flatten(x.counted, profile.Add)
	e.Lines = AppendLines(e.Lines, segments)
	e.Uncovered = AppendUncovered(e.Uncovered, segments)
	x.sumBranches()
	return e
}

// addPiece gathers the regions of a piece, and widens the excerpt to hold them.
func (x *Excerpter) addPiece(piece Piece) {
	e := &x.excerpt
	regions := piece.regions()
	for i := range regions {
		r := &regions[i]
		e.Start = min(e.Start, r.Start)
		e.End = max(e.End, r.End)
		switch {
		case r.Kind.HasLines():
			x.counted = append(x.counted, Counted{Span: r.Span, Count: piece.count(r.Count), Kind: r.Kind})
		case r.Kind.IsBranch():
			counts := [2]uint64{SideTrue: piece.count(r.Count), SideFalse: piece.count(r.False)}
			x.branches = append(x.branches, branchCounts{Region: r, counts: counts})
		}
	}
}

// sumBranches gives the excerpt one branch for each span. The last of a span carries the sum of them all.
func (x *Excerpter) sumBranches() {
	slices.SortFunc(x.branches, func(a, b branchCounts) int { return a.Span.Compare(b.Span) })
	for i := range x.branches {
		b := &x.branches[i]
		if i > 0 && x.branches[i-1].Span == b.Span {
			profile.AddCounts(b.counts[:], x.branches[i-1].counts[:], 1)
		}
		if i+1 == len(x.branches) || x.branches[i+1].Span != b.Span {
			e := &x.excerpt
			e.Outcomes = AppendOutcomes(e.Outcomes, Place{Span: b.Span}, e.File, b.Region, b.counts)
		}
	}
}

// AppendOutcomes adds the sides of a branch that the compiler did not fold away. Side indexes counts.
// The branch is shown at place, and written in file.
func AppendOutcomes(outcomes []Outcome, place Place, file uint32, branch *Region, counts [2]uint64) []Outcome {
	outcome := Outcome{Place: place, Branch: uint32(len(outcomes))}
	if place.InMacro {
		outcome.MacroFile = file
		outcome.MacroText = branch.Span
	}
	for side, slot := range [2]Slot{SideTrue: branch.Count, SideFalse: branch.False} {
		if slot != 0 {
			outcome.Side = Side(side)
			outcome.Count = counts[side]
			outcomes = append(outcomes, outcome)
		}
	}
	return outcomes
}

// OfMember returns the function's own text with the counts of one of its members.
func (x *Excerpter) OfMember(c *Compiled, member int) *Excerpt {
	if c.runs == nil || len(c.Members) == 1 {
		return x.Of(Piece{Compiled: c, Part: c.Shape.Main})
	}
	slots := c.Shape.Slots()
	values := bulk.Grow(x.member.Values[:0], slots)[:slots]
	clear(values)
	x.member = group{Compiled: Compiled{Definition: c.Definition, Values: values}}
	if run := c.runs[member]; run != nil {
		x.member.addRun(run, &x.values)
	}
	return x.Of(Piece{Compiled: &x.member.Compiled, Part: c.Shape.Main})
}

// Use is a macro at the place where it is written.
type Use struct {
	Site Span
	// Pieces has its text as each compiled function has it.
	Pieces []Piece
}

// UsesIn lists the macros that some pieces use directly, in the order of the text. The caller owns the result.
// A macro may be defined otherwise in another build. The use then has the definition that starts first.
func UsesIn(pieces []Piece) []Use {
	expansions := expansionsIn(pieces)
	slices.SortFunc(expansions, func(a, b expandedPiece) int {
		return cmp.Or(a.site.Compare(b.site), cmp.Compare(a.piece.start(), b.piece.start()))
	})
	uses := make([]Use, 0, len(expansions))
	// kept holds the pieces of all uses, one after another.
	kept := make([]Piece, 0, len(expansions))
	for rest := expansions; len(rest) > 0; {
		first := rest[0]
		from := len(kept)
		for ; len(rest) > 0 && rest[0].site == first.site; rest = rest[1:] {
			if rest[0].piece.start() == first.piece.start() {
				kept = append(kept, rest[0].piece)
			}
		}
		uses = append(uses, Use{Site: first.site, Pieces: slices.Clip(kept[from:])})
	}
	return uses
}

// expandedPiece is the text of a macro, with the place where the macro is written.
type expandedPiece struct {
	site  Span
	piece Piece
}

// expansionsIn returns what the expansion regions of some pieces lead to, unless that is empty.
func expansionsIn(pieces []Piece) []expandedPiece {
	most := 0
	for _, piece := range pieces {
		for _, r := range piece.regions() {
			if r.Kind == Expansion {
				most++
			}
		}
	}
	expansions := make([]expandedPiece, 0, most)
	for _, piece := range pieces {
		regions := piece.regions()
		for i := range regions {
			r := &regions[i]
			if r.Kind == Expansion && len(piece.expand(r).regions()) > 0 {
				expansions = append(expansions, expandedPiece{site: r.Span, piece: piece.expand(r)})
			}
		}
	}
	return expansions
}
