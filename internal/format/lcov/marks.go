package lcov

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// This file has what profcov writes into ordinary fields, so that its own tracefiles add up as their inputs would.
// To other readers these are names and numbers like any other.

// The parts of a block's number.
const (
	// BlocksPerSet is how far apart the sets of a line start. See cover.BranchSet.
	BlocksPerSet = 1_000
	// blocksPerOrigin is how far apart the origins start, in a record that has several.
	blocksPerOrigin = 1_000_000
)

// TestName returns the name of the test for a record whose branches and decisions have one origin.
func TestName(origin cover.Origin) string {
	return [...]string{
		cover.FromMapping:   "profcov_llvm",
		cover.FromGcov:      "profcov_gcov",
		cover.FromLLVMCov:   "profcov_llvm_cov",
		cover.FromElsewhere: "",
	}[origin]
}

// originOfTest is the inverse of TestName.
func originOfTest(name string) cover.Origin {
	for origin := range cover.FromElsewhere {
		if name == TestName(origin) {
			return origin
		}
	}
	return cover.FromElsewhere
}

// FirstBlock returns where the blocks of a known origin start, in a record whose test does not name it.
func FirstBlock(origin cover.Origin) uint32 { return (uint32(origin) + 1) * blocksPerOrigin }

// splitBlock returns the origin that a block's number shows, or else usual, and the number within that origin.
func splitBlock(block uint32, usual cover.Origin) (cover.Origin, uint32) {
	for origin := range cover.FromElsewhere {
		if first := FirstBlock(origin); usual == cover.FromElsewhere && first <= block && block < first+blocksPerOrigin {
			return origin, block - first
		}
	}
	return usual, block
}

// originLetters stand for the origins in the text of a condition.
const originLetters = "lgc?"

// TermText returns the text of a condition in a record that has several origins. lcov wants the same
// text for all the decisions of one line and size, so it has the origins of them all, in their order.
func TermText(term uint64, origins []cover.Origin) string {
	text := fmt.Appendf(nil, "%d from ", term)
	for _, origin := range origins {
		text = append(text, originLetters[origin])
	}
	return string(text)
}

// splitTwin takes the number of a decision among those of its line and size, and the text of a condition.
// It returns the origin that the text shows, or else usual, and the number within that origin.
func splitTwin(twin uint32, text string, usual cover.Origin) (cover.Origin, uint32) {
	_, letters, _ := strings.Cut(text, " from ")
	if int64(twin) >= int64(len(letters)) || strings.Trim(letters, originLetters) != "" {
		return usual, twin
	}
	origin := strings.IndexByte(originLetters, letters[twin])
	if origin < 0 {
		return usual, twin
	}
	return cover.Origin(origin), uint32(strings.Count(letters[:twin], letters[twin:twin+1]))
}

const movedSideFormat = "side %d of block %d on line %d"

// MovedSide returns the expression for a side that is listed on another line than its own.
func MovedSide(side, block, line uint32) string {
	return fmt.Sprintf(movedSideFormat, side, block, line)
}

// positionSuffix ends the name of a function that shares it with another, or that is listed on another line.
var positionSuffix = regexp.MustCompile(` \[(\d{1,9}):(\d{1,9})\]$`)

// NameAt returns a function's name with its true start.
func NameAt(name string, start cover.Position) string {
	return fmt.Sprintf("%s [%d:%d]", positionSuffix.ReplaceAllString(name, ""), start.Line(), start.Column())
}

// cutPosition is the inverse of NameAt.
func cutPosition(text string) (name string, start cover.Position, found bool) {
	if text == "" || text[len(text)-1] != ']' {
		return text, 0, false
	}
	match := positionSuffix.FindStringSubmatch(text)
	if match == nil {
		return text, 0, false
	}
	line, _ := strconv.Atoi(match[1])
	column, _ := strconv.Atoi(match[2])
	return text[:len(text)-len(match[0])], cover.At(uint32(line), uint32(column)), true
}
