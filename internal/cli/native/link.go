package native

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
)

func (a *app) linkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "link FOLDER",
		Short: "Put llvm-cov and llvm-profdata in a folder, as names for profcov",
		Long: "Put llvm-cov, llvm-profdata and llvm-gcov in a folder, as links to this program, and\n" +
			"print the variables that point other tools at them. Files that are not profcov's are left alone.",
		Example: `  eval "$(profcov link ~/.local/profcov)"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := a.link(args[0]); err != nil {
				return diag.From(err, diag.OutputUnwritable)
			}
			return nil
		},
	}
}

func (a *app) link(folder string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	folder, err = filepath.Abs(folder)
	if err != nil {
		return err
	}
	for _, tool := range linkedTools {
		if path := tool.pathIn(folder); !isFreeOrOurs(path, self) {
			return diag.Errorf(diag.OutputUnwritable, "another program has that name").In(path).WithFix("choose an empty folder")
		}
	}
	for _, tool := range linkedTools {
		if err := fileio.Link(self, tool.pathIn(folder)); err != nil {
			return err
		}
		printVariable(a.Out, tool.variable, tool.pathIn(folder))
	}
	return nil
}

// linkedTool is a name for profcov, and the variable by which clients look for a tool of that name.
type linkedTool struct{ name, variable string }

var linkedTools = []linkedTool{
	{name: "llvm-cov", variable: "LLVM_COV"},
	{name: "llvm-profdata", variable: "LLVM_PROFDATA"},
	{name: "llvm-gcov", variable: "GCOV"},
}

func (t linkedTool) pathIn(folder string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(folder, t.name+".exe")
	}
	return filepath.Join(folder, t.name)
}

// isFreeOrOurs reports whether a link can take a path without destroying another program.
func isFreeOrOurs(path, self string) bool {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return true
	}
	// The link may lead to a profcov that has since been removed.
	if target, err := os.Readlink(path); err == nil && (target == self || filepath.Base(target) == "profcov") {
		return true
	}
	info, err := buildinfo.ReadFile(path)
	return err == nil && strings.HasSuffix(info.Path, "/cmd/profcov")
}

// printVariable writes for a POSIX shell, or on Windows for PowerShell.
func printVariable(out io.Writer, name, value string) {
	if runtime.GOOS == "windows" {
		fmt.Fprintf(out, "$env:%s = '%s'\n", name, strings.ReplaceAll(value, "'", "''"))
	} else {
		fmt.Fprintf(out, "export %s='%s'\n", name, strings.ReplaceAll(value, "'", `'\''`))
	}
}

// dropInCommands only list the tools in the help. Their command lines never reach this package.
func dropInCommands() []*cobra.Command {
	misplaced := func(command *cobra.Command, _ []string) error {
		return fmt.Errorf("%s must be the first argument", command.Name())
	}
	var commands []*cobra.Command
	for _, name := range []string{"llvm-cov", "llvm-profdata"} {
		commands = append(commands, &cobra.Command{
			Use:   name,
			Short: "Act as LLVM's " + name,
			Long:  fmt.Sprintf("Act as LLVM's %s. profcov %[1]s --help lists its commands and their flags.", name),
			RunE:  misplaced,
		})
	}
	return commands
}
