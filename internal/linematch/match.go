// Package linematch finds the lines of some source files in an earlier version of them, from digests alone.
//
// It pairs files, then functions, then the lines within each pair of functions, and at last the blocks that moved
// from one function to another. Going by functions keeps a deleted one from lending its "return 0;" to a new one.
// Every step takes time in proportion to the number of lines.
package linematch

import "slices"

// Text is one version of a file.
type Text struct {
	Path string
	// Lines has a digest for each line, which is 0 if it has no code. A text without any is paired only by its path.
	Lines []uint32
	// Functions are in the order of their first lines.
	Functions []Function
}

// Function is the lines from First to Last, counted from 1. Name is a hash, or 0.
type Function struct {
	First, Last uint32
	Name        uint64
	// MayEndEarlier is set if all that is known is that the next function starts after Last.
	MayEndEarlier bool
}

// Origin is where a line was. Line is 0 for one that is new or edited.
type Origin struct {
	File int32
	Line uint32
	// IsLoose is set for a brace whose code is new, so that it may not be the same brace at all.
	IsLoose bool
}

// None is the partner of a new file.
const None = -1

// Result has an entry for each of the later texts.
type Result struct {
	// Partners has the index of the earlier text, or None.
	Partners []int
	// Origins has an entry for each line, from the first. It is nil if the lines are all where they were.
	Origins [][]Origin
}

// Origin returns where a line of a later text was.
func (r *Result) Origin(file int, line uint32) Origin {
	switch origins := r.Origins[file]; {
	case origins == nil:
		return Origin{File: int32(r.Partners[file]), Line: line}
	case line == 0 || int(line) > len(origins):
		return Origin{}
	default:
		return origins[line-1]
	}
}

// Match gives each earlier line to at most one later line. It changes none of the texts.
func Match(earlier, later []Text) *Result {
	result := &Result{Partners: pairFiles(earlier, later), Origins: make([][]Origin, len(later))}
	var m matcher
	isPaired := make([]bool, len(earlier))
	for file, partner := range result.Partners {
		text := &later[file]
		if partner != None {
			isPaired[partner] = true
		}
		if partner != None && slices.Equal(text.Lines, earlier[partner].Lines) {
			continue
		}
		result.Origins[file] = make([]Origin, len(text.Lines))
		if partner == None {
			m.after = append(m.after, split(text, file, None, true)...)
			continue
		}
		byFunctions := len(text.Functions) > 0 && len(earlier[partner].Functions) > 0
		m.before = append(m.before, split(&earlier[partner], partner, partner, byFunctions)...)
		m.after = append(m.after, split(text, file, partner, byFunctions)...)
	}
	for file := range earlier {
		if !isPaired[file] {
			m.before = append(m.before, split(&earlier[file], file, file, true)...)
		}
	}

	m.pairUnits()
	for _, u := range m.after {
		if u.partner != nil {
			matchWithin(u.partner, u)
		}
	}
	m.matchMoved()
	for _, u := range m.after {
		for i := range u.lines {
			if l := &u.lines[i]; l.twin != nil {
				origin := Origin{File: int32(l.twin.unit.file), Line: l.twin.number, IsLoose: l.isLoose()}
				result.Origins[u.file][l.number-1] = origin
			}
		}
	}
	result.followBlankLines(earlier, later)
	return result
}

// followBlankLines matches the lines without code that follow a matched line, since some tools give them counts.
func (r *Result) followBlankLines(earlier, later []Text) {
	for file, origins := range r.Origins {
		for i := 1; i < len(origins); i++ {
			above := origins[i-1]
			if later[file].Lines[i] != 0 || above.Line == 0 {
				continue
			}
			if old := earlier[above.File].Lines; int(above.Line) < len(old) && old[above.Line] == 0 {
				origins[i] = Origin{File: above.File, Line: above.Line + 1, IsLoose: above.IsLoose}
			}
		}
	}
}

// pairFiles goes by paths, and takes the files that are left for renamed if they are much alike.
func pairFiles(earlier, later []Text) []int {
	byPath := make(map[string]int, len(earlier))
	gone := make([][]uint32, len(earlier))
	for file, text := range earlier {
		byPath[text.Path] = file
		gone[file] = text.Lines
	}
	partners := slices.Repeat([]int{None}, len(later))
	added := make([][]uint32, len(later))
	for file, text := range later {
		if partner, isKept := byPath[text.Path]; isKept {
			partners[file] = partner
			gone[partner] = nil
		} else {
			added[file] = text.Lines
		}
	}
	for _, pair := range pairAlike(gone, added) {
		partners[pair.after] = pair.before
	}
	return partners
}
