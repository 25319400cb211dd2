package llvm

import (
	"cmp"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/llvmcompat"
)

// correlationOptions is the flags of a merge that say where the records are, for profiles that have only counters.
type correlationOptions struct {
	binary, debugInfo string
	// mode asks for a search by build ID. Its value does not matter, since each binary shows how it was built.
	mode   string
	search searchOptions
}

func (o *correlationOptions) declare(set *flagSet) {
	set.text(&o.binary, "binary-file", "<file>", "The binary, for -profile-correlate=binary")
	set.text(&o.debugInfo, "debug-info", "<file>", "The debug information, for -profile-correlate=debug-info")
	set.choice(&o.mode, "correlate", "binary|debug-info", "Find those by the build ID of each profile")
	o.search.declare(set)
}

// check refuses flags that contradict each other, or that lack their partner.
func (o *correlationOptions) check() error {
	switch {
	case o.debugInfo != "" && (o.binary != "" || o.search.isWanted()):
		return llvmError("Expected only one of -debug-info, -binary-file, -debuginfod or -debug-file-directory")
	case o.binary != "" && o.search.isWanted():
		return llvmError("Expected only one of -binary-file, -debuginfod or -debug-file-directory")
	case o.mode == "" && o.search.debuginfod:
		return llvmError("Expected --correlate when --debuginfod is provided")
	case o.mode == "" && o.search.isWanted():
		return llvmError("Expected --correlate when --debug-file-directory is provided")
	case o.mode != "" && !o.search.isWanted() && o.binary == "" && o.debugInfo == "":
		return llvmError("Expected --debuginfod or --debug-file-directory when --correlate is provided")
	}
	return nil
}

// apply gives a request its binaries, or the search for them.
func (o *correlationOptions) apply(t *tool, request *llvmcompat.MergeRequest) error {
	if err := o.check(); err != nil {
		return err
	}
	if o.search.isWanted() {
		search, err := o.search.resolve(t)
		request.Search = &search
		return err
	}
	path := cmp.Or(o.binary, o.debugInfo)
	if path == "" {
		return nil
	}
	binaries, err := fileio.ListAsStored(inBundle(path))
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	request.Binaries = binaries
	return nil
}

// inBundle takes a folder for a dSYM bundle, and returns where its debug files are. Any other path stays as it is.
func inBundle(path string) string {
	if isFolder(path) {
		return path + "/Contents/Resources/DWARF"
	}
	return path
}
