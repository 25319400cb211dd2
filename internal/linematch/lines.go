package linematch

// tie makes two lines twins, if they are equal and both free. Either may be nil.
func tie(before, after *line) bool {
	if before == nil || after == nil || before.twin != nil || after.twin != nil || before.digest != after.digest {
		return false
	}
	before.twin = after
	after.twin = before
	return true
}

// anchorKey is a line's text, and what it must be near.
type anchorKey struct {
	text  uint64
	after *line
}

// anchors has the line of each key in both versions.
type anchors map[anchorKey]*anchor

type anchor struct {
	lines  [2]*line
	counts [2]int
}

// The versions, as indexes of an anchor.
const (
	earlierSide = iota
	laterSide
)

func (a anchors) add(side int, key anchorKey, l *line) {
	if a[key] == nil {
		a[key] = new(anchor)
	}
	a[key].lines[side] = l
	a[key].counts[side]++
}

// tieUnique ties the lines whose key each version has once. A line has one key, so the order does not matter.
func (a anchors) tieUnique() (tiedAny bool) {
	for _, candidate := range a {
		if candidate.counts == [2]int{1, 1} && tie(candidate.lines[earlierSide], candidate.lines[laterSide]) {
			tiedAny = true
		}
	}
	return tiedAny
}

// growDown and growUp extend each run of matched lines of a later unit. Down comes first,
// since a line such as "return -1;" belongs to the condition above it.
func growDown(u *unit) {
	for i := range u.lines {
		if l := &u.lines[i]; l.twin != nil {
			tie(l.twin.beside(1), l.beside(1))
		}
	}
}

func growUp(u *unit) {
	for i := len(u.lines) - 1; i > 0; i-- {
		if l := &u.lines[i]; l.twin != nil {
			tie(l.twin.beside(-1), l.beside(-1))
		}
	}
}

// mostRounds bounds the work on a unit. Each round looks into the gaps that the one before it left.
const mostRounds = 8

// matchWithin starts, as a patience diff does, at the lines that each version has once. It does not ask that they
// keep their order, so moved statements are found. Later rounds take those that are unique below one matched line.
func matchWithin(before, after *unit) {
	for round := range mostRounds {
		found := anchors{}
		for side, u := range [...]*unit{earlierSide: before, laterSide: after} {
			var above *line
			for i := range u.lines {
				switch l := &u.lines[i]; {
				case l.twin != nil:
					above = [...]*line{earlierSide: l, laterSide: l.twin}[side]
				case !isBrace(l.digest):
					found.add(side, anchorKey{text: uint64(l.digest), after: above}, l)
				}
			}
		}
		if !found.tieUnique() && round > 0 {
			return
		}
		tie(&before.lines[0], &after.lines[0])
		growDown(after)
		tie(&before.lines[len(before.lines)-1], &after.lines[len(after.lines)-1])
		growUp(after)
	}
}

// blockSize is how many lines, braces aside, must move together to be recognised in another function.
const blockSize = 3

// matchMoved finds, among the lines that are left, the blocks that went elsewhere, and then the
// functions that are still in the text though the later build lacks them.
func (m *matcher) matchMoved() {
	blocks := anchors{}
	for side, units := range [...][]*unit{earlierSide: m.before, laterSide: m.after} {
		for _, u := range units {
			addBlocks(blocks, side, u)
		}
	}
	blocks.tieUnique()

	heads := anchors{}
	for _, u := range m.before {
		if head := &u.lines[0]; u.isFunction && u.partner == nil && !isBrace(head.digest) {
			heads.add(earlierSide, anchorKey{text: mix(uint64(u.home)<<32, head.digest)}, head)
		}
	}
	for _, u := range m.after {
		for i := 0; i < len(u.lines) && !u.isFunction && u.home != None; i++ {
			heads.add(laterSide, anchorKey{text: mix(uint64(u.home)<<32, u.lines[i].digest)}, &u.lines[i])
		}
	}
	heads.tieUnique()
	for _, u := range m.after {
		growDown(u)
		growUp(u)
	}
}

// addBlocks adds each free line that starts a block of free lines.
func addBlocks(blocks anchors, side int, u *unit) {
	var run []*line
	for i := range u.lines {
		switch l := &u.lines[i]; {
		case l.twin != nil:
			run = run[:0]
		case !isBrace(l.digest):
			run = append(run, l)
			if len(run) < blockSize {
				continue
			}
			block := run[len(run)-blockSize:]
			var key anchorKey
			for _, member := range block {
				key.text = mix(key.text, member.digest)
			}
			blocks.add(side, key, block[0])
		}
	}
}
