package linematch

import (
	"hash/crc32"
	"slices"
)

// unit is an outermost function, or all of a file that is in no function.
type unit struct {
	// home is the index of the earlier version of the unit's file, or None.
	file, home int
	isFunction bool
	name       uint64
	// lines has only those with code, and content is a hash of them all.
	lines   []line
	content uint64
	partner *unit
}

// line is a line with code. Its twin is the same line in the other version, once that is found.
type line struct {
	unit           *unit
	index          int
	number, digest uint32
	twin           *line
}

// beside returns the line some steps on within the unit, or nil.
func (l *line) beside(steps int) *line {
	if at := l.index + steps; at >= 0 && at < len(l.unit.lines) {
		return &l.unit.lines[at]
	}
	return nil
}

// digestsOf spells lines as source.File.Digest does.
func digestsOf(lines ...string) (digests []uint32) {
	for _, text := range lines {
		digests = append(digests, crc32.ChecksumIEEE([]byte(text)))
	}
	return digests
}

// Openers and closers say nothing by themselves. They belong to the code after and before them.
var (
	openers = digestsOf("{", "else", "else{", "}else{", "}else")
	closers = digestsOf("}", "};", "},", "})", "});", ")", ");", "),", "break;")
)

func isBrace(digest uint32) bool {
	return slices.Contains(openers, digest) || slices.Contains(closers, digest)
}

// isLoose reports a matched brace that was not beside the same code before.
func (l *line) isLoose() bool {
	if !isBrace(l.digest) {
		return false
	}
	switch {
	case l.digest == openers[0]:
		// A lone brace belongs to the head above it as well.
		return l.isApart(1) && l.isApart(-1)
	case slices.Contains(openers, l.digest):
		return l.isApart(1)
	}
	return l.isApart(-1)
}

// isApart reports that the nearest code in one direction is not what the line had there before.
func (l *line) isApart(step int) bool {
	// Of a row of braces, each goes by the code beyond them all. Few rows are longer than this.
	const longestRow = 16
	for steps := step; steps*step <= longestRow; steps += step {
		own := l.beside(steps)
		switch {
		case own == nil:
			return false
		case own.twin == nil || own.twin != l.twin.beside(steps):
			return true
		case !isBrace(own.digest):
			return false
		}
	}
	return false
}

func mix(hash uint64, digest uint32) uint64 { return (hash ^ uint64(digest)) * 0x9e3779b97f4a7c15 }

func (u *unit) add(text *Text, first, last uint32) {
	for number := first; number <= last; number++ {
		if digest := text.Lines[number-1]; digest != 0 {
			u.lines = append(u.lines, line{unit: u, index: len(u.lines), number: number, digest: digest})
			u.content = mix(u.content, digest)
		}
	}
}

// split returns the units of a text. None is empty.
func split(text *Text, file, home int, byFunctions bool) []*unit {
	rest := &unit{file: file, home: home}
	units := []*unit{rest}
	next, end := uint32(1), uint32(len(text.Lines))
	for _, function := range text.Functions {
		first, last := function.First, min(function.Last, end)
		if !byFunctions || first < next || first > last {
			continue
		}
		if function.MayEndEarlier {
			last = lastBrace(text, first, last)
		}
		// clang starts a function at its brace, which may stand below its head.
		if first > next && text.Lines[first-1] == openers[0] {
			first--
		}
		rest.add(text, next, first-1)
		u := &unit{file: file, home: home, isFunction: true, name: function.Name}
		u.add(text, first, last)
		units = append(units, u)
		next = last + 1
	}
	rest.add(text, next, end)
	return slices.DeleteFunc(units, func(u *unit) bool { return len(u.lines) == 0 })
}

// lastBrace returns the last of some lines that is a lone closing brace, or else the last of them.
func lastBrace(text *Text, first, last uint32) uint32 {
	for number := last; number > first; number-- {
		if text.Lines[number-1] == closers[0] {
			return number
		}
	}
	return last
}

// matcher has the units of the files that changed.
type matcher struct{ before, after []*unit }

// unitKey is what two units must agree in to be paired.
type unitKey struct {
	home          int
	name, content uint64
	isRest        bool
}

// pairUnits tries the surest evidence first.
func (m *matcher) pairUnits() {
	m.pairBy(func(u *unit) (unitKey, bool) { return unitKey{home: u.home, isRest: true}, !u.isFunction })
	m.pairBy(func(u *unit) (unitKey, bool) {
		return unitKey{home: u.home, name: u.name, content: u.content}, u.isFunction
	})
	m.pairBy(func(u *unit) (unitKey, bool) { return unitKey{home: u.home, content: u.content}, u.isFunction })
	m.pairBy(func(u *unit) (unitKey, bool) { return unitKey{home: u.home, name: u.name}, u.name != 0 })
	m.pairBy(func(u *unit) (unitKey, bool) { return unitKey{content: u.content}, u.isFunction })
	for _, pair := range pairAlike(unpaired(m.before), unpaired(m.after)) {
		join(m.before[pair.before], m.after[pair.after])
	}
	m.pairBy(func(u *unit) (unitKey, bool) {
		head := u.lines[0].digest
		return unitKey{home: u.home, content: uint64(head)}, u.isFunction && !isBrace(head)
	})
}

func join(before, after *unit) {
	before.partner = after
	after.partner = before
}

// pairBy pairs, in order, the units that have no partner yet and have the same key.
func (m *matcher) pairBy(keyOf func(*unit) (key unitKey, hasKey bool)) {
	waiting := map[unitKey][]*unit{}
	for _, u := range m.before {
		if key, hasKey := keyOf(u); hasKey && u.partner == nil {
			waiting[key] = append(waiting[key], u)
		}
	}
	for _, u := range m.after {
		if key, hasKey := keyOf(u); hasKey && u.partner == nil && len(waiting[key]) > 0 {
			join(waiting[key][0], u)
			waiting[key] = waiting[key][1:]
		}
	}
}

// unpaired has the digests of each function that has no partner, and nil for the other units.
func unpaired(units []*unit) [][]uint32 {
	digests := make([][]uint32, len(units))
	for i, u := range units {
		if u.isFunction && u.partner == nil {
			for _, l := range u.lines {
				digests[i] = append(digests[i], l.digest)
			}
		}
	}
	return digests
}
