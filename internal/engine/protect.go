package engine

import (
	"os"
	"sort"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/format/lcov"
	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/srcpath"
)

func wouldReplace(path string) error {
	return diag.Errorf(diag.OutputUnwritable, "the output would replace an input").In(path).WithFix("choose another name for the output")
}

// isOriginal recognises what only a build or a run can make again.
func isOriginal(head []byte) bool {
	return profraw.Sniff(head) || object.Sniff(head) || memprof.SniffRaw(head) || gcov.SniffNotes(head) || gcov.SniffData(head)
}

// claimOutputs keeps a search from taking older outputs for inputs, and catches slips such as -o *.profraw.
func (l *loader) claimOutputs() {
	for _, path := range l.request.Outputs {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		l.claim(fileio.Identify(path, info), &input{path: path, named: true, isOutput: true})
		if !info.Mode().IsRegular() || fileio.IsStdout(path) {
			continue
		}
		if source, err := fileio.Open(path); err == nil {
			if head, _ := source.Head(l.workers[0].head[:]); isOriginal(head) {
				l.endangered = path
			}
			source.Close()
		}
	}
}

// noteIfOutput lets a merged profile be merged into itself, and an old report be replaced. No other input may be an output.
func (l *loader) noteIfOutput(in *input, id fileio.Identity, head []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch first := l.claimed[id]; {
	case first == nil || !first.isOutput || len(head) == 0:
	case !in.named && lcov.Sniff(head):
		l.oldReports = append(l.oldReports, first.path)
	case in.memory != nil || l.catalog != nil || l.wantsOnlyHeap && !memprof.SniffYAML(head):
		l.endangered = first.path
	case !in.named && first.weight == 0:
		l.oldMerges = append(l.oldMerges, first.path)
	}
}

// explainOldOutputs speaks up where the inputs are of an output's own kind, so that a user may expect it among them.
func (l *loader) explainOldOutputs() {
	var paths []string
	if len(l.tracefiles) > 0 {
		paths = l.oldReports
	}
	if l.rawFiles == 0 {
		paths = append(paths, l.oldMerges...)
	}
	for _, path := range paths {
		l.report(diag.New(diag.Note, diag.ProfileSuperseded, "the older output is not among the inputs").In(path).WithFix("to add to it, name it as an input too"))
	}
}

// checkOutputs refuses to replace the diff or a source file.
func (r *Report) checkOutputs() error {
	for _, path := range r.request.Outputs {
		whole := srcpath.Resolve(r.request.Filter.Root, path)
		_, isSource := sort.Find(r.Program.Len(), func(i int) int { return strings.Compare(whole, r.Program.Path(i)) })
		if srcpath.IsFile(path) && (isSource || r.request.Diff != "" && whole == srcpath.Resolve(r.request.Filter.Root, r.request.Diff)) {
			return wouldReplace(path)
		}
	}
	return nil
}
