package llvm

import (
	"errors"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/llvmcompat"
)

// listInputs gives the request its inputs, in LLVM's order: the plain ones, the weighted ones, and then those in the
// list file. It fails if there are none.
func (o *mergeOptions) listInputs(t *tool) error {
	var entries []string
	for _, path := range o.plain {
		entries = append(entries, "1,"+path)
	}
	entries = append(entries, o.weighted...)
	if o.listFile != "" {
		data, err := fileio.ReadFile(o.listFile, t.In)
		if err != nil {
			return diag.From(err, diag.InputUnreadable)
		}
		for _, line := range contentLines(data) {
			if !strings.Contains(line, ",") {
				line = "1," + line
			}
			entries = append(entries, line)
		}
	}

	for _, entry := range entries {
		if err := o.addInput(entry); err != nil {
			return err
		}
	}
	if len(o.request.Inputs) == 0 {
		return errors.New("no input files specified. See llvm-profdata merge -help")
	}
	return nil
}

// addInput adds an entry of the form WEIGHT,PATH. A folder stands for all the files below it, and "-" for standard
// input.
func (o *mergeOptions) addInput(entry string) error {
	number, path, _ := strings.Cut(entry, ",")
	weight, err := strconv.ParseUint(number, 10, 64)
	if err != nil || weight == 0 {
		return withCause("input weight must be a positive integer",
			"found '%s'; put '1,' before a path that has a comma", entry)
	}
	files := []string{path}
	if path != "-" {
		files, err = fileio.ListAsStored(path)
		if err != nil {
			return diag.From(err, diag.InputUnreadable)
		}
	}
	for _, file := range files {
		o.request.Inputs = append(o.request.Inputs, llvmcompat.WeightedPath{Path: file, Weight: weight})
	}
	return nil
}

// contentLines returns the lines of a text file, trimmed, without the blank ones and those that start with "#".
func contentLines(data []byte) []string {
	var lines []string
	for _, line := range fileio.Lines(fileio.Text(data)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}
