package engine

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/profile"
)

// expectation limits what an input may be. LLVM's tools are told which is which, and search for nothing.
type expectation uint8

const (
	anything expectation = iota
	profilesOnly
	binariesOnly
)

// newListedLoader returns a loader that takes its inputs from list, and reads raw profiles as LLVM does.
func newListedLoader(ctx context.Context, stdin io.Reader) *loader {
	l := newLoader(ctx, &Request{Stdin: stdin})
	l.raw.CountAliases, l.raw.KeepGarbage, l.raw.NoSalvage = true, true, true
	return l
}

func (l *loader) list(path string, weight uint64, expects expectation) {
	l.inputs = append(l.inputs, &input{path: path, named: true, weight: weight, expects: expects})
}

// readListed leaves the profiles in the order of their files.
func (l *loader) readListed(ctx context.Context) {
	l.readInputs(ctx)
	for order, in := range l.inputs {
		if len(in.parts) == 1 && in.parts[0].Origin.Format >= profile.Indexed {
			l.profiles = append(l.profiles, in.parts[0])
		} else if h := in.header; len(in.parts) == 0 && h != nil {
			// LLVM takes counters without records for a profile without functions.
			l.profiles = append(l.profiles, &profile.Profile{Kind: h.Kind, BuildIDs: h.BuildIDs, Origin: profile.Origin{Version: h.Version, Path: in.path, Order: order}})
		}
	}
	slices.SortStableFunc(l.profiles, func(a, b *profile.Profile) int { return cmp.Compare(a.Origin.Order, b.Origin.Order) })
}

// openListed reads standard input and pipes, which discover has done for other inputs.
func (l *loader) openListed(in *input) (*fileio.Source, error) {
	if in.path != "-" {
		if info, err := os.Stat(in.path); err != nil || info.Mode().IsRegular() {
			return in.open()
		}
	}
	data, err := fileio.ReadFile(in.path, l.request.Stdin)
	in.data, in.piped = data, true
	return fileio.InMemory(data), err
}
