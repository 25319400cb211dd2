package llvmcompat

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/profcov/profcov/internal/debuginfod"
	"github.com/profcov/profcov/internal/diag"
)

// BinarySearch says where to look for the binaries that a profile names by build ID.
type BinarySearch struct {
	// DebugFolders have them below .build-id. Without any, the system's folder is searched.
	DebugFolders []string
	// Debuginfod, if it is set, is asked for those that no folder has.
	Debuginfod *debuginfod.Client
}

// find returns the path of the binary with a build ID, or "". The diagnostics are warnings.
func (s *BinarySearch) find(ctx context.Context, id string) (string, diag.List) {
	folders := s.DebugFolders
	if len(folders) == 0 {
		folders = []string{"/usr/lib/debug"}
	}
	for _, folder := range folders {
		path := filepath.Join(folder, ".build-id", fmt.Sprintf("%x/%x.debug", id[:1], id[1:]))
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	if s.Debuginfod == nil {
		return "", nil
	}
	return s.Debuginfod.Fetch(ctx, id)
}
