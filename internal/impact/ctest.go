package impact

import (
	"regexp"
	"slices"
	"strings"
)

// ctestPattern is a regular expression of CMake's, which matches bytes and has no lookahead.
// It is a flat list of alternatives, since CMake allows only nine groups.
type ctestPattern struct {
	alternatives []string
	// size is at least what CMake compiles it to.
	size int
}

// add takes an alternative that matches the names with a prefix, and then one more element.
func (p *ctestPattern) add(prefix, element string) {
	// An alternative, its anchor, a run of plain bytes and the element take a node each. So does an escaped byte,
	// and it ends the run before it.
	const nodeSize = 4
	if !p.fits() {
		return
	}
	quoted := regexp.QuoteMeta(prefix)
	escapes := len(quoted) - len(prefix)
	p.alternatives = append(p.alternatives, "^"+quoted+element)
	p.size += len(prefix) + len(element) + nodeSize*(4+2*escapes)
}

// fits goes by older releases of CMake. ctest runs no test at all if its expression is too big.
func (p *ctestPattern) fits() bool { return p.size < 32_000 }

func (p *ctestPattern) result() (string, bool) { return strings.Join(p.alternatives, "|"), p.fits() }

// ctestOneOf is for "ctest -E".
func ctestOneOf(names []string) (string, bool) {
	if len(names) == 0 {
		return "^$", true
	}
	var p ctestPattern
	for _, name := range names {
		p.add(name, "$")
	}
	return p.result()
}

// ctestAllBut is for "ctest -R". Any other name parts from these somewhere, or stops short of them.
func ctestAllBut(names []string) (string, bool) {
	var p ctestPattern
	p.addOthers("", names)
	return p.result()
}

// addOthers matches all that starts with a prefix, except for some names that do. They are in order.
func (p *ctestPattern) addOthers(prefix string, names []string) {
	if len(names) > 0 && names[0] == prefix {
		names = names[1:]
	} else if prefix != "" {
		p.add(prefix, "$")
	}
	var taken []byte
	for len(names) > 0 && p.fits() {
		longer := names[0][:len(prefix)+1]
		count := 1
		for count < len(names) && strings.HasPrefix(names[count], longer) {
			count++
		}
		p.addOthers(longer, names[:count])
		taken = append(taken, longer[len(prefix)])
		names = names[count:]
	}
	p.add(prefix, anyByteBut(taken))
}

// anyByteBut spells a class. It has no escapes: a ] must come first, and a - last.
func anyByteBut(taken []byte) string {
	if len(taken) == 0 {
		return "."
	}
	rank := map[byte]int{']': -1, '-': 1}
	slices.SortStableFunc(taken, func(a, b byte) int { return rank[a] - rank[b] })
	return "[^" + string(taken) + "]"
}
