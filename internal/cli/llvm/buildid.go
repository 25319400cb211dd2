package llvm

import (
	"github.com/profcov/profcov/internal/debuginfod"
	"github.com/profcov/profcov/internal/llvmcompat"
)

// searchOptions is the flags by which both tools find binaries by build ID.
type searchOptions struct {
	folders    []string
	debuginfod bool
}

func (o *searchOptions) declare(set *flagSet) {
	set.list(&o.folders, "debug-file-directory", "<folder>", "Where to look for binaries by build ID")
	set.boolean(&o.debuginfod, "debuginfod", "Also ask the servers in DEBUGINFOD_URLS for them")
}

// isWanted reports whether a flag asks for a search.
func (o *searchOptions) isWanted() bool { return o.debuginfod || len(o.folders) > 0 }

// resolve returns the search that the flags ask for. Without -debuginfod it never goes to the network,
// although some systems set DEBUGINFOD_URLS for every user.
func (o *searchOptions) resolve(t *tool) (search llvmcompat.BinarySearch, err error) {
	search.DebugFolders = o.folders
	if o.debuginfod {
		search.Debuginfod, err = debuginfod.FromEnvironment(t.Getenv)
	}
	return search, err
}
