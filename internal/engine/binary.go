package engine

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/object"
)

// Binary is what is kept of an instrumented executable, library or object.
type Binary struct {
	Path string
	object.Target
	covmap.Mapping
	// Named is set if the user gave it, as opposed to a search finding it.
	Named bool

	order    int
	namesKey uint64
	role     role
}

func (b *Binary) String() string {
	if b.Member != "" {
		return b.Path + "(" + b.Member + ")"
	}
	return b.Path
}

func (l *loader) readBinary(w *worker, order int, source *fileio.Source) {
	in := l.inputs[order]
	var problems diag.List
	var binaries []*Binary
	err := source.Borrow(func(data []byte) error {
		var files []*object.File
		files, problems = object.Parse(data)
		for _, file := range files {
			if file.Has(object.Units) || file.Has(object.Functions) || file.Has(object.Counters) {
				binary := &Binary{Path: in.path, Target: file.Target, Named: in.named, order: order}
				problems, binaries = append(problems, l.keep(w, file, binary)...), append(binaries, binary)
			}
		}
		return nil
	})
	if err != nil {
		problems = append(problems, diag.From(err, diag.InputUnreadable))
	}
	if in.named && len(problems) == 0 {
		problems = l.explainUseless(binaries)
	}
	for _, problem := range problems {
		problem.File = in.path
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.problems, l.binaries = append(l.problems, problems...), append(l.binaries, binaries...)
}

func (l *loader) keep(w *worker, file *object.File, binary *Binary) (problems diag.List) {
	if l.catalog != nil {
		binary.Mapping, problems = w.mappings.Load(file)
	}
	for _, section := range file.NameSections() {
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

const coverageFlags = "-fprofile-instr-generate -fcoverage-mapping (clang) or -Cinstrument-coverage (rustc)"

// explainUseless says why a file that the user named adds nothing, if that is so.
func (l *loader) explainUseless(binaries []*Binary) diag.List {
	if len(binaries) == 0 {
		return diag.List{diag.Warnf(diag.NotInstrumented, "not instrumented: it has neither counters nor a coverage mapping").WithFix("build it with %s", coverageFlags)}
	}
	for _, binary := range binaries {
		if l.catalog == nil || len(binary.Functions)+len(binary.Orphans) > 0 {
			return nil
		}
	}
	return diag.List{mappingAbsent()}
}

func mappingAbsent() *diag.Diagnostic {
	return diag.Warnf(diag.MappingAbsent, "it has counters but no coverage mapping").
		WithNote("it was built without -fcoverage-mapping, or the __llvm_cov sections were stripped").
		WithFix("build it with %s, and pass the file as the linker wrote it", coverageFlags)
}
