package native

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/report"
)

// defaultPages is where --open writes without --html. It is in the current folder, since a browser that is
// installed as a snap or a flatpak can read neither the temporary folder nor the user's cache.
const defaultPages = "profcov.html"

// askForPages gives --open something to open.
func askForPages(command *cobra.Command) error {
	if command.Flags().Changed(report.HTML) {
		return nil
	}
	return command.Flags().Set(report.HTML, defaultPages)
}

// openPages says where the HTML is, and shows it. To have no browser is no fault of the coverage, so it cannot fail.
func (a *app) openPages(ctx context.Context, outputs []config.Output) {
	page := report.FirstPage(outputs[slices.IndexFunc(outputs, report.IsHTML)].Path)
	fmt.Fprintf(a.Err, "profcov: the report is in %s\n", diag.Printable(page))
	if err := a.Browse(ctx, page); err != nil {
		fmt.Fprintf(a.Err, "profcov: no browser opened it (%s); BROWSER can name one\n", diag.Printable(err.Error()))
	}
}
