package native

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/engine"
	"github.com/profcov/profcov/internal/srcpath"
)

// sourceFlags say where the sources are.
type sourceFlags struct {
	mappings []string
	root     string
}

func (f *sourceFlags) add(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.mappings, "map-path", nil, "rename the sources in one folder to another, as `FROM=TO`; may be repeated")
	command.Flags().StringVar(&f.root, "source-root", "", "look for missing sources below `FOLDER`, not the current one")
}

func (f *sourceFlags) apply(request *engine.ReportRequest) error {
	if folder, err := os.Getwd(); err == nil {
		request.Filter.Root = srcpath.Resolve("", folder)
	}
	if f.root != "" {
		if info, err := os.Stat(f.root); err != nil || !info.IsDir() {
			return fmt.Errorf("--source-root: %s is not a folder", f.root)
		}
		request.SourceRoot = srcpath.Resolve(request.Filter.Root, f.root)
	}
	for _, text := range f.mappings {
		mapping, err := srcpath.ParseMapping(text, request.Filter.Root)
		if err != nil {
			return fmt.Errorf("--map-path %s: %w", text, err)
		}
		request.Mappings = append(request.Mappings, mapping)
	}
	return nil
}
