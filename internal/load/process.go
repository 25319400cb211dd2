package load

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
)

// readProcesses adds the counts of running processes to the sums. It also
// returns them by file, since a second reading would give other counts.
func (r *runReader) readProcesses(builds *Builds) map[*input.File][]*memory.Counts {
	taken := map[*input.File][]*memory.Counts{}
	// Processes in continuous mode may count into one file, which must count once.
	isTaken := map[string]bool{}
	for _, file := range r.set.OfKind(input.Memory) {
		if file.Process == nil {
			continue
		}
		for _, loaded := range file.Process.Binaries {
			counts, err := takeLoaded(file.Process, loaded, builds)
			switch {
			case err != nil:
				r.report(err.In(file.Path).Lost())
			case isAmongInputs(counts.Mapped, r.set):
			case counts.SharedAs() == "" || !isTaken[counts.SharedAs()]:
				isTaken[counts.SharedAs()] = true
				taken[file] = append(taken[file], counts)
			}
		}
		r.record(file, addCounts(&r.readers[0], file, taken[file]))
		r.report(stillRunning("the process is running").In(file.Path))
	}
	return taken
}

// stillRunning is a note and no warning, since nothing is wrong with a program that is in the middle of its work.
func stillRunning(why string) *diag.Diagnostic {
	return diag.New(diag.Note, diag.CountsUnfinished,
		"%s, so code that a thread is waiting to reach may count as run", why)
}

// takeLoaded reads the counts of a loaded binary, with the help of the first input that is the same build.
func takeLoaded(process *memory.Process, loaded memory.Loaded, builds *Builds) (*memory.Counts, *diag.Diagnostic) {
	var failure error
	for _, b := range builds.Binaries {
		if !b.Linked || b.DebugOnly || b.Format != object.ELF || b.BuildID != loaded.BuildID {
			continue
		}
		if b.BuildID == "" && loaded.File != "" && !b.IsFile(loaded.File) {
			continue
		}
		var counts *memory.Counts
		var untaken error
		unread := b.Reopen(func(file *object.File) {
			counts, untaken = process.Take(loaded, file, shapesOf(b, builds.Catalog))
		})
		if counts != nil && unread == nil {
			return counts, nil
		}
		if !errors.Is(untaken, memory.ErrOtherBinary) {
			failure = cmp.Or(unread, untaken)
		}
	}
	if failure != nil {
		return nil, diag.Errorf(diag.ProcessUnreadable, "%s: %v", loaded.Path, failure).
			WithFix("check that the process still runs; profcov doctor describes the binary")
	}
	return nil, diag.Errorf(diag.ProcessUnreadable, "%s has counters, but its file cannot be opened", loaded.Path).
		WithFix("add a copy of that very build to the inputs, or run profcov as root, who can open a deleted library")
}

// shapesOf looks up the mappings of a binary. It indexes them only when asked, since an idle process needs none.
func shapesOf(b *Binary, catalog *covmap.Catalog) memory.ShapeOf {
	index := sync.OnceValue(func() map[[2]uint64]*cover.Shape {
		shapes := map[[2]uint64]*cover.Shape{}
		for _, i := range b.Functions {
			function := &catalog.Functions[i]
			shapes[[2]uint64{function.NameHash, function.Hash}] = catalog.Definitions[function.Definition].Shape
		}
		return shapes
	})
	return func(nameHash, hash uint64) *cover.Shape { return index()[[2]uint64{nameHash, hash}] }
}

// isAmongInputs reports whether the file of continuous mode is read as a raw profile anyway. It may be nil.
// A core is often moved together with the file, so there the name decides.
func isAmongInputs(mapped *memory.Mapping, set *input.Set) bool {
	return mapped != nil && slices.ContainsFunc(set.OfKind(input.RawProfile), func(file *input.File) bool {
		if mapped.Info == nil {
			return filepath.Base(file.Path) == path.Base(mapped.Path)
		}
		info, err := os.Stat(file.Path)
		return err == nil && os.SameFile(info, mapped.Info)
	})
}

// addCounts adds what was taken from a file to the reader's sums, as if the program had written it.
func addCounts(reader *profraw.Reader, file *input.File, all []*memory.Counts) (total profraw.Outcome) {
	for _, counts := range all {
		outcome := reader.Read(&profraw.Input{
			File:   bytes.NewReader(counts.Profile),
			Size:   int64(len(counts.Profile)),
			Path:   file.Path,
			Order:  file.Order,
			Weight: file.Weight,
		})
		total.First = cmp.Or(outcome.First, total.First)
		total.Added = append(total.Added, outcome.Added...)
		total.Problems = append(total.Problems, outcome.Problems...)
		if counts.Doubt != "" {
			total.Problems = append(total.Problems, doubtful(counts.Doubt).In(file.Path))
		}
	}
	return total
}
