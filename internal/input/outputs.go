package input

import (
	"os"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

// outputs has the path of each output that exists already, by its identity.
type outputs map[fileio.Identity]string

// WouldReplace is the error for an output that is also an input.
func WouldReplace(path string) error {
	return diag.Errorf(diag.OutputUnwritable, "the output would replace an input").In(path).
		WithFix("choose another name for the output")
}

// identifyOutputs refuses an output that holds what only a build or a run can make again, as after the slip -o *.profraw.
func identifyOutputs(paths []string) (outputs, error) {
	existing := outputs{}
	for _, path := range paths {
		if fileio.IsStdout(path) {
			// After > cov.info, the shell has left an empty file where a search may find it.
			path = "/dev/stdout"
		}
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		existing[fileio.Identify(path, info)] = path
		if !info.Mode().IsRegular() || fileio.IsStdout(path) {
			continue
		}
		file := File{Path: path}
		head, _, err := file.discoverHead(make([]byte, headSize))
		if err == nil && recognise(head, AnyKind).Is(originals) {
			return nil, WouldReplace(path)
		}
	}
	return existing, nil
}

// checkOutput decides whether a file that is about to be replaced may be among the inputs.
func (f *finder) checkOutput(file *File, output string) error {
	isOldReport := file.Kind.Is(Tracefile|Snapshot) && !file.Named
	if isOldReport || file.Kind.Is(Empty|f.request.Rewritable) {
		return nil
	}
	return WouldReplace(output)
}

// noteOldOutput remembers an output that a search passes over, since a user may expect it among the inputs.
func (f *finder) noteOldOutput(file *File, output string) {
	switch file.Kind {
	case Empty, Snapshot:
	case Tracefile:
		f.set.OldReports = append(f.set.OldReports, output)
	default:
		f.set.OldMerges = append(f.set.OldMerges, output)
	}
}

// ExplainOldOutputs says that some outputs were not read, and how to have them read.
func ExplainOldOutputs(paths []string) diag.List {
	var notes diag.List
	for _, path := range paths {
		note := diag.New(diag.Note, diag.ProfileSuperseded, "the older output is not among the inputs").In(path).
			WithFix("to add to it, name it as an input too")
		notes = append(notes, note)
	}
	return notes
}
