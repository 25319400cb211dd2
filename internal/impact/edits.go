package impact

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/source"
)

// edits are the differences between two versions of a file.
type edits struct {
	// bodies are the functions that were edited or deleted, and that matter only to the tests that enter them.
	bodies   []source.Piece
	newTests []source.Piece
	// hasDeclarations is set if anything else differs. Then cameOrWent has the functions that only one version has.
	hasDeclarations bool
	cameOrWent      []source.Piece
}

// era is the sources before a change, or after it.
type era uint8

const (
	before era = iota
	after
)

// compare takes the pieces of both versions. isOnlyIn reports a name that the sources of the other era lack.
func compare(earlier, today []source.Piece, isOnlyIn func(era, string) bool) (e edits) {
	// A test case, or a helper that the other era does not name, can come or go without changing the code around it.
	split := func(own era, pieces, others []source.Piece) (kept, detached []source.Piece) {
		otherHeads := headsOf(others)
		for _, piece := range pieces {
			switch {
			case piece.Role == source.Declarations, otherHeads[piece.Head]:
				kept = append(kept, piece)
			case own == before && piece.IsRemovable,
				piece.Role == source.TestCase,
				piece.Role == source.Helper && isOnlyIn(own, piece.Name):
				detached = append(detached, piece)
			default:
				kept = append(kept, piece)
				e.cameOrWent = append(e.cameOrWent, piece)
			}
		}
		return kept, detached
	}
	keptEarlier, deleted := split(before, earlier, today)
	keptToday, added := split(after, today, earlier)
	e.bodies = deleted
	for _, piece := range added {
		if piece.Role == source.TestCase {
			e.newTests = append(e.newTests, piece)
		}
	}
	e.hasDeclarations = skeletonOf(keptEarlier) != skeletonOf(keptToday)
	if e.hasDeclarations {
		return e
	}
	functionsToday := slices.DeleteFunc(keptToday, isDeclarations)
	for i, function := range slices.DeleteFunc(keptEarlier, isDeclarations) {
		if function.Body != functionsToday[i].Body {
			e.bodies = append(e.bodies, function)
		}
	}
	return e
}

func isDeclarations(piece source.Piece) bool { return piece.Role == source.Declarations }

func headsOf(pieces []source.Piece) map[string]bool {
	heads := map[string]bool{}
	for _, piece := range pieces {
		heads[piece.Head] = true
	}
	return heads
}

// skeletonOf returns the code without the bodies that matter only when entered.
// Equal skeletons have the same functions in the same order.
func skeletonOf(pieces []source.Piece) string {
	const endOfFunction = "\x00\x00"
	var skeleton strings.Builder
	for _, piece := range pieces {
		skeleton.WriteString(piece.Head)
		if piece.Role == source.Leaky {
			skeleton.WriteString(piece.Body)
		}
		if piece.Role != source.Declarations {
			skeleton.WriteString(endOfFunction)
		}
	}
	return skeleton.String()
}
