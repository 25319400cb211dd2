package native

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/srcpath"
)

// sourceFlags say where the sources are, as they were typed.
type sourceFlags struct {
	mappings []string
	root     string
}

func (f *sourceFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.mappings, "map-path", nil,
		"rename the sources in one folder to another, as `FROM=TO`; may be repeated")
	flags.StringVar(&f.root, "source-root", "", "look for missing sources below `FOLDER`, not the current one")
}

// apply completes the settings and checks them.
func (f *sourceFlags) apply(sources *config.Sources) error {
	for _, text := range f.mappings {
		from, to, has := strings.Cut(text, "=")
		if !has || from == "" {
			return fmt.Errorf("--map-path takes FROM=TO, not %q", text)
		}
		sources.MapPaths = append(sources.MapPaths, srcpath.Mapping{From: from, To: to})
	}
	sources.Root = f.root
	// Inputs with whole paths work even in a folder that has been deleted.
	sources.Folder, _ = os.Getwd()
	return sources.Check()
}

// addFilterFlags adds the flags that choose source files.
func addFilterFlags(command *cobra.Command, sources *config.Sources) {
	flags := command.Flags()
	flags.StringArrayVar(&sources.Include, "include", nil, "report only the source files that match `GLOB`; may be repeated")
	flags.StringArrayVar(&sources.Exclude, "exclude", nil, "leave out the source files that match `GLOB`; may be repeated")
	flags.BoolVar(&sources.AllFiles, "all-files", false, "keep the sources of the toolchain and of dependencies")
}
