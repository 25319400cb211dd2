package llvm

import (
	"io"
	"os"
	"path/filepath"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/render/llvmcov"
	"github.com/profcov/profcov/internal/srcpath"
)

// showOptions is the command line of "llvm-cov show".
type showOptions struct {
	*covOptions
	// Show is filled partly by flags, and partly by settleView.
	llvmcov.Show

	folder  string
	project string
	tabSize uint64
	// watermark is as it was typed, and watermarks is what parseWatermarks makes of it.
	watermark  string
	watermarks render.Watermarks
	// branches is "count", "percent" or empty.
	branches       string
	regions        bool
	linesOrRegions bool
	createdTime    bool
	byFolder       bool
}

func newShowOptions() *showOptions {
	o := &showOptions{covOptions: newCovOptions("Annotate source files"), createdTime: true, tabSize: 2}
	o.Instantiations = true
	o.boolean(new(bool), "show-line-counts", "Show the count of each line (default)")
	o.boolean(&o.regions, "show-regions", "Show the count of each region")
	o.boolean(&o.linesOrRegions, "show-line-counts-or-regions",
		"Show the counts of lines, and of regions where those differ")
	o.choice(&o.branches, "show-branches", "count|percent", "Show both sides of each branch")
	o.boolean(&o.MCDC, "show-mcdc", "Show the MC/DC test vectors of each decision")
	o.boolean(&o.Expansions, "show-expansions", "Show the text of macros where they are used")
	o.boolean(&o.Instantiations, "show-instantiations", "Show each instantiation of a template (default)")
	o.boolean(&o.BinaryCounters, "binary-counters", "Show 1 for every count above 0")
	o.boolean(&o.byFolder, "show-directory-coverage", "Write an index for each folder of sources")
	o.boolean(&o.createdTime, "show-created-time", "Show when the profile was written (default)")
	o.text(&o.folder, "output-dir o", "<folder>", "Write a file for each source, and an index")
	o.text(&o.project, "project-title", "<text>", "The title of each file in that folder")
	o.text(&o.watermark, "coverage-watermark", "<high>,<low>",
		"The percentages at which the colours of HTML change")
	o.number(&o.tabSize, "tab-size", "The width of a tab in HTML")
	return o
}

// settleView works out what to show from the flags that depend on each other.
func (o *showOptions) settleView() {
	// -show-regions alone replaces the counts of lines. As in LLVM, -show-line-counts keeps them whatever its value.
	o.LineCounts = o.given["show-line-counts"] || !o.regions || o.linesOrRegions
	o.RegionMarkers = o.regions || o.linesOrRegions
	o.BranchCounts = o.branches == "count"
	o.BranchPercents = o.branches == "percent"
}

// show is "llvm-cov show": the sources with their counts, as text or HTML, on standard output or in a folder.
func (t *tool) show(args []string) error {
	o := newShowOptions()
	if err := t.parse(&o.flagSet, args); err != nil {
		return err
	}
	if o.format == "lcov" {
		return t.refuse(lcovNeedsExport)
	}
	if err := o.parseWatermarks(); err != nil {
		return t.refuse("-coverage-watermark: %v", err)
	}
	o.settleView()
	o.Functions = o.filters.filter(t, o.given)

	o.request.Names = true
	selection, err := t.loadCoverage(o.covOptions)
	if err != nil {
		return err
	}
	// If no binary has any of the named sources, report and export take all files, but show takes none.
	if len(o.sources.paths) > 0 && !o.sources.anyCovered {
		selection.Files = nil
	}
	selection.Demangled = t.demangle(o.demangler, selection.Program)
	o.ReadSource = func(file uint32) ([]byte, error) {
		return fileio.ReadRegular(o.sources.localPath(selection.Paths[file]), nil)
	}
	o.Omit = t.sayOmission
	if o.folder != "" {
		if err := os.MkdirAll(o.folder, 0o777); err != nil {
			return t.refuse("%s: could not create output directory!", systemWords(err))
		}
	}

	switch {
	case o.format == "html":
		return t.showPages(o, selection)
	case o.folder != "":
		return t.showInFolder(o, selection)
	}
	return t.toStdout(func(w io.Writer) error { return llvmcov.WriteShow(t.ctx, w, selection, &o.Show) })
}

// showInFolder writes the indexes, and each annotated source to coverage/PATH.txt.
func (t *tool) showInFolder(o *showOptions, selection *llvmcov.Selection) error {
	o.Title = o.titleLines()
	if err := t.writeIndexes(o, selection); err != nil {
		return err
	}
	return llvmcov.EachShown(t.ctx, selection, &o.Show, func(file uint32, text []byte) error {
		name := srcpath.Confined(selection.Paths[file]) + ".txt"
		return fileio.WriteBytes(filepath.Join(o.folder, "coverage", name), text)
	})
}

// writeIndexes writes the table of all files to index.txt. Under -show-directory-coverage, each folder has
// a table in coverage/FOLDER/index.txt, and index.txt repeats the outermost.
func (t *tool) writeIndexes(o *showOptions, selection *llvmcov.Selection) error {
	first := filepath.Join(o.folder, "index.txt")
	footer := selection.IndexFooter(t.llvmVersion())
	indexes := t.folderIndexes(o, selection)
	if len(indexes) == 0 {
		return fileio.WriteFile(first, nil, func(w io.Writer) error {
			if err := llvmcov.WriteReport(t.ctx, w, selection, o.columns, o.Functions); err != nil {
				return err
			}
			_, err := io.WriteString(w, footer)
			return err
		})
	}
	var text []byte
	for _, index := range indexes {
		text = []byte(index.Table + footer)
		path := filepath.Join(o.folder, "coverage", srcpath.Confined(index.Folder), "index.txt")
		if err := fileio.WriteBytes(path, text); err != nil {
			return err
		}
	}
	return fileio.WriteBytes(first, text)
}

// folderIndexes returns those that the flags ask for.
func (t *tool) folderIndexes(o *showOptions, selection *llvmcov.Selection) []llvmcov.FolderIndex {
	if !o.byFolder || o.folder == "" {
		return nil
	}
	return llvmcov.FolderIndexes(t.ctx, selection, o.columns, o.Functions)
}

// titleLines returns the heading of each text file in the folder.
func (o *showOptions) titleLines() []string {
	var lines []string
	if o.project != "" {
		lines = append(lines, o.project)
	}
	lines = append(lines, "Coverage Report")
	if created := o.createdLine(); created != "" {
		lines = append(lines, created)
	}
	return lines
}

// createdLine says when the profile was written. It is empty if that is not wanted, or the profile is no file.
func (o *showOptions) createdLine() string {
	info, err := os.Stat(o.request.Profile)
	if err != nil || !o.createdTime {
		return ""
	}
	return "Created: " + info.ModTime().Format("2006-01-02 15:04")
}
