package engine

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
)

// Binary is what is kept of an instrumented executable, library or object.
type Binary struct {
	Path string
	object.Target
	covmap.Mapping
	Sizes object.Sizes
	// Named is set if the user gave it, as opposed to a search finding it.
	Named bool
	// Carved is set if its sections had to be found by their contents.
	Carved bool

	// order is the position of its file among the inputs, and part its own within that file.
	order, part int
	namesKey    uint64
	role        role
	audit
	// symbols are read on request. addressOf has their addresses by name hash.
	symbols   symtab.Symbols
	addressOf map[uint64]uint64
}

func (b *Binary) String() string {
	if b.Member != "" {
		return b.Path + "(" + b.Member + ")"
	}
	return b.Path
}

// eachObject calls visit with every executable, library or object in a file, and its number there.
func eachObject(path string, source *fileio.Source, visit func(file *object.File, part int, carved bool)) (problems diag.List, err error) {
	borrowMember := func(member string, use func([]byte)) error {
		if !filepath.IsAbs(member) {
			member = filepath.Join(filepath.Dir(path), member)
		}
		return fileio.BorrowFile(member, func(data []byte) error { use(data); return nil })
	}
	part := 0
	err = source.Borrow(func(data []byte) error {
		problems = object.Parse(data, borrowMember, func(file *object.File) {
			visit(file, part, covmap.Carve(file))
			part++
		})
		return nil
	})
	return problems, err
}

func (l *loader) readBinary(w *worker, order int, source *fileio.Source) {
	in := l.inputs[order]
	var problems diag.List
	var binaries, plain []*Binary
	malformed, err := eachObject(in.path, source, func(file *object.File, part int, carved bool) {
		binary := &Binary{Path: in.path, Target: file.Target, Sizes: file.Sizes(), Named: in.named, Carved: carved, order: order, part: part}
		if file.Instrumented() {
			problems, binaries = append(problems, l.keep(w, file, binary)...), append(binaries, binary)
		} else if file.Linked {
			plain = append(plain, binary)
		}
	})
	if problems = append(problems, malformed...); err != nil {
		problems = append(problems, diag.From(err, diag.InputUnreadable))
	}
	switch {
	case !in.named || len(problems) > 0:
	case len(binaries) == 0:
		problems = diag.List{notInstrumented()}
	case l.catalog != nil && !l.examining && binaries[0].lacksMapping() && !slices.ContainsFunc(binaries, (*Binary).hasMapping):
		problems = diag.List{binaries[0].mappingAbsent()}
	}
	for _, problem := range problems {
		problem.File = in.path
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems, l.binaries, l.plain = append(l.problems, problems...), append(l.binaries, binaries...), append(l.plain, plain...)
	if len(binaries) == 0 && len(problems) == 0 {
		l.uninstrumented = append(l.uninstrumented, in.path)
	}
}

func (l *loader) keep(w *worker, file *object.File, binary *Binary) (problems diag.List) {
	if l.catalog != nil {
		if binary.Mapping, problems = w.mappings.Load(file); l.isAudited(file) {
			binary.audit = auditOf(file, w.mappings.NameHashes())
		}
	}
	for _, section := range file.NameSections() {
		if slices.Contains(binary.Versions, 0) {
			break // These are plain text, and the mapping has taken its own.
		}
		key, err := l.names.AddSection(binary.Path, section.Data)
		if binary.namesKey += key; err != nil {
			problem := diag.From(err, diag.NamesMalformed).WithFix("build the file again")
			problem.Section = section.Name
			problems = append(problems, problem)
		}
	}
	for _, problem := range problems {
		problem.Member = file.Member
	}
	return problems
}

// reopen lends out the sections of a binary again, for the few repairs that need more than was kept.
func (l *loader) reopen(b *Binary, use func(*object.File)) error {
	source, err := l.inputs[b.order].open()
	if err != nil {
		return err
	}
	defer source.Close()
	found := false
	_, err = eachObject(b.Path, source, func(file *object.File, part int, _ bool) {
		if part == b.part && file.Sizes() == b.Sizes {
			found = true
			use(file)
		}
	})
	if err == nil && !found {
		err = errors.New(b.String() + " changed while it was being read")
	}
	return err
}

// IsInstrumented reports whether a binary has LLVM's counters or a mapping.
func IsInstrumented(path string) (found bool) {
	return visitFile(path, func(file *object.File) { found = found || file.Instrumented() }) == nil && found
}

func visitFile(path string, visit func(*object.File)) error {
	source, err := fileio.Open(path)
	if err != nil {
		return diag.From(err, diag.InputUnreadable)
	}
	defer source.Close()
	_, err = eachObject(path, source, func(file *object.File, _ int, _ bool) { visit(file) })
	return err
}

// forgetUninstrumented is for builds with --coverage or -fmemory-profile, which no section marks.
func (l *loader) forgetUninstrumented() {
	l.problems = slices.DeleteFunc(l.problems, func(d *diag.Diagnostic) bool { return d.Code == diag.NotInstrumented })
	l.uninstrumented = nil
}
