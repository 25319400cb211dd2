package load

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
)

// Binary is what is kept of an executable, a library or an object. An archive has many.
type Binary struct {
	*input.File
	object.Target
	covmap.Mapping
	Sizes object.Sizes
	// Carved is set if its sections had to be found by their contents.
	Carved bool
	// NamesKey fingerprints its function names, as profile.Origin.NamesKey does those of a raw profile.
	NamesKey uint64

	// part is its position among the objects of its file.
	part  int
	audit audit
	// mappedElsewhere is set if a file of debug information has the mapping of this build.
	mappedElsewhere bool
}

// String returns the path, and the member of an archive after it.
func (b *Binary) String() string {
	if b.Member != "" {
		return b.Path + "(" + b.Member + ")"
	}
	return b.Path
}

// Reopen lends out the sections again, for the few tasks that need more than was kept.
func (b *Binary) Reopen(use func(*object.File)) error {
	found := false
	_, err := eachObject(b.File, func(file *object.File, part int, _ bool) {
		if part == b.part && file.Sizes() == b.Sizes {
			found = true
			use(file)
		}
	})
	if err == nil && !found {
		return errors.New(b.String() + " changed while it was being read")
	}
	return err
}

// WithDebug lends out the sections and the debug information.
func (b *Binary) WithDebug(use func(*object.File, *object.Debug)) error {
	var undebuggable error
	unread := b.Reopen(func(file *object.File) {
		debug, err := file.Debug()
		if err != nil {
			undebuggable = err
			return
		}
		use(file, debug)
	})
	return cmp.Or(unread, undebuggable)
}

// eachObject calls visit with every executable, library or object in a file, and with its position there.
// The diagnostics are of malformed contents, and the error of a file that cannot be read.
func eachObject(file *input.File, visit func(object *object.File, part int, carved bool)) (diag.List, error) {
	// A thin archive has only the paths of its members.
	borrowMember := func(member string, use func([]byte)) error {
		if !filepath.IsAbs(member) {
			member = filepath.Join(filepath.Dir(file.Path), member)
		}
		return fileio.BorrowFile(member, func(data []byte) error {
			use(data)
			return nil
		})
	}
	var problems diag.List
	part := 0
	err := file.Borrow(func(data []byte) error {
		problems = object.Parse(data, borrowMember, func(parsed *object.File) {
			carved := covmap.Carve(parsed)
			visit(parsed, part, carved)
			part++
		})
		return nil
	})
	return problems, err
}

// VisitObjects lends out every executable, library or object in the file at a path.
func VisitObjects(path string, visit func(*object.File)) error {
	_, err := eachObject(&input.File{Path: path}, func(file *object.File, _ int, _ bool) { visit(file) })
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	return nil
}

// IsInstrumented reports whether the binary at a path has LLVM's counters or a mapping.
func IsInstrumented(path string) bool {
	found := false
	err := VisitObjects(path, func(file *object.File) { found = found || file.Instrumented() })
	return err == nil && found
}
