package input

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/hexfile"
)

// declaredMemory returns the files that the user called memory, and the dumps in such folders.
func (f *finder) declaredMemory(ctx context.Context) []*File {
	var files []*File
	for i := range f.request.Memory {
		image := &f.request.Memory[i]
		file := memoryFile(image.Path, image)
		if image.Data != nil {
			file.hold(image.Data)
		} else if info, err := os.Stat(image.Path); err == nil && info.IsDir() {
			files = append(files, f.dumpsIn(ctx, image)...)
			continue
		}
		files = append(files, file)
	}
	return files
}

func memoryFile(path string, image *config.Memory) *File {
	return &File{Path: path, Weight: 1, Named: true, Image: image}
}

// dumpsIn returns a file for each dump below a folder. They share its address.
func (f *finder) dumpsIn(ctx context.Context, folder *config.Memory) []*File {
	paths, errs := fileio.Walk(ctx, []string{folder.Path})
	for _, err := range errs {
		f.problems = append(f.problems, Unreadable(err))
	}
	var files []*File
	for _, path := range paths {
		if mayBeDump(path) {
			files = append(files, memoryFile(path, folder))
		}
	}
	if len(files) == 0 {
		f.problems = append(f.problems,
			diag.Errorf(diag.MemoryUnusable, "the folder has no dump of memory").In(folder.Path).Lost().
				WithFix("save the memory there as Intel HEX, S-records or raw bytes"))
	}
	return files
}

// mayBeDump passes over hidden files, other kinds of input, and text such as a log.
// A file that is unreadable or empty is taken, so that its loss is reported.
func mayBeDump(path string) bool {
	if strings.HasPrefix(filepath.Base(path), ".") {
		return false
	}
	file := File{Path: path}
	head, _, err := file.discoverHead(make([]byte, headSize))
	if err != nil || len(head) == 0 || hexfile.Sniff(head) {
		return true
	}
	isBinary := func(r rune) bool { return r < ' ' && !unicode.IsSpace(r) && r != '\x1b' }
	text := fileio.Text(head)
	// A stack that is filled with one letter has no lines.
	isText := !strings.ContainsFunc(text, isBinary) && (strings.Contains(text, "\n") || len(head) < headSize)
	return !isText && recognise(head, AnyKind).Is(Memory|Unknown|TextProfile)
}
