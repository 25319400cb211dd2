package native

import (
	"fmt"
	"strings"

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
	var mappings []srcpath.Mapping
	for _, text := range f.mappings {
		from, to, has := strings.Cut(text, "=")
		if !has || from == "" {
			return fmt.Errorf("--map-path takes FROM=TO, not %q", text)
		}
		mappings = append(mappings, srcpath.Mapping{From: from, To: to})
	}
	return request.PlaceSources(f.root, mappings)
}
