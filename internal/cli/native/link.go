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
	if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	variables := [][2]string{{"LLVM_COV", "llvm-cov"}, {"LLVM_PROFDATA", "llvm-profdata"}, {"GCOV", "llvm-gcov"}}
	for i := range variables {
		path := &variables[i][1]
		if *path = filepath.Join(folder, *path); runtime.GOOS == "windows" {
			*path += ".exe"
		}
		if !isFreeOrOurs(*path, self) {
			return diag.Errorf(diag.OutputUnwritable, "another program has that name").In(*path).WithFix("choose an empty folder")
		}
	}
	for _, variable := range variables {
		if err := fileio.Link(self, variable[1]); err != nil {
			return err
		}
		printVariable(a.Out, variable[0], variable[1])
	}
	return nil
}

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
	return []*cobra.Command{
		{Use: "llvm-cov", Short: "Act as LLVM's llvm-cov", Long: "Act as LLVM's llvm-cov. profcov llvm-cov --help lists its commands and their flags.", RunE: misplaced},
		{Use: "llvm-profdata", Short: "Act as LLVM's llvm-profdata", Long: "Act as LLVM's llvm-profdata. profcov llvm-profdata --help lists its commands and their flags.", RunE: misplaced},
	}
}
