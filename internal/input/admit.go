package input

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/proftext"
	"github.com/profcov/profcov/internal/par"
)

// glance is what the start of a file tells.
type glance struct {
	// kind is 0 for a file that a search passes over.
	kind Kind
	// identity is valid if onDisk is set.
	identity fileio.Identity
	onDisk   bool
	// unusable says what is wrong with a file that is Empty or Unknown.
	unusable *diag.Diagnostic
	// foreign names the tool for a profile that a search passes over.
	foreign *diag.Diagnostic
	err     error
}

// admitAll looks at files in parallel, and then admits them in order, so that timing decides nothing.
func (f *finder) admitAll(ctx context.Context, files []*File) error {
	glances := make([]glance, len(files))
	heads := make([][headSize]byte, par.Workers(ctx))
	par.Each(ctx, len(files), func(worker, i int) {
		glances[i] = f.look(files[i], heads[worker][:])
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for i, file := range files {
		if err := f.admit(file, &glances[i]); err != nil {
			return err
		}
	}
	return nil
}

// look recognises one file. It changes nothing but that file, so it may run in parallel.
func (f *finder) look(file *File, buffer []byte) glance {
	head, info, err := file.discoverHead(buffer)
	if err != nil && file.compression != "" {
		switch {
		case file.Image != nil && file.Path == withoutCompressionSuffix(file.Path):
			// Memory can start with any bytes.
			file.compression = ""
			err = nil
		case !file.Named && !f.expectsCounts(file):
			return glance{}
		}
	}
	if err != nil {
		return glance{err: err}
	}
	g := glance{kind: f.settleSample(file, recognise(head, AnyKind), head)}
	if file.Image != nil {
		g.kind = Memory
	}
	if kindByName(file.Path) == Tracefile && len(head) < headSize && strings.TrimSpace(fileio.Text(head)) == "" {
		// Blank lines would pass for a text profile.
		g.kind = Empty
		head = nil
	}
	if isBrokenSnapshot(file, g.kind, head) {
		g.kind = Snapshot
	}
	if !file.Named && !f.isSought(file, g.kind, head) {
		return glance{foreign: ExplainForeign(head)}
	}
	if info != nil {
		g.identity = fileio.Identify(file.Path, info)
		g.onDisk = true
	}
	if g.kind.Is(Empty | Unknown) {
		g.unusable = explainUnusable(head)
		if g.kind == Empty && kindByName(file.Path).Is(^(RawProfile | RawHeap | GcovData)) {
			g.unusable = explainEmptyShard()
		}
	}
	return g
}

// isBrokenSnapshot goes by the usual extension, so that a shard which has lost even its start is an error.
// Other tools use that extension too, so a search takes such a file only if it is empty.
func isBrokenSnapshot(file *File, kind Kind, head []byte) bool {
	if filepath.Ext(file.Path) != snapshotExtension {
		return false
	}
	return kind == Empty || kind == Unknown && file.Named && !jsonReport.Match(head)
}

// isSought reports whether a search takes a file.
func (f *finder) isSought(file *File, kind Kind, head []byte) bool {
	if file.OfBuild && !kind.Is(Binary|GcovNotes) {
		return false
	}
	switch {
	case kind.Is(f.request.Ignored):
		return false
	case !kind.Is(TextProfile|Empty|Unknown) || proftext.IsCertain(head):
		return true
	}
	// Almost any text could be a text profile, so a file without a magic number needs the name of an input.
	// A crash of the machine can leave a file of zeros.
	hasNoText := len(bytes.Trim(head, "\x00")) == 0
	return f.expectsCounts(file) && (hasNoText || !hasAmbiguousName(file.Path))
}

// expectsCounts reports a found file whose name promises an input that the request has a use for.
func (f *finder) expectsCounts(file *File) bool {
	return !file.OfBuild && kindByName(file.Path).Is(^f.request.Ignored)
}

// admit adds a file to the set, unless it is unusable, there already, or an older output.
func (f *finder) admit(file *File, g *glance) error {
	if g.err != nil {
		f.problems = append(f.problems, f.explainUnopened(file, g.err))
		return nil
	}
	if g.foreign != nil && !file.OfBuild {
		f.foreign = append(f.foreign, g.foreign.In(file.Path))
	}
	if g.kind == 0 {
		return nil
	}
	file.Kind = g.kind
	if g.onDisk {
		isNew, err := f.take(file, g.identity)
		if !isNew {
			return err
		}
	}
	if g.unusable != nil {
		f.problems = append(f.problems, f.attribute(g.unusable, file))
		return nil
	}
	f.set.add(file)
	return nil
}

// take reports whether a file is one that the set does not have yet, and may have.
func (f *finder) take(file *File, identity fileio.Identity) (isNew bool, err error) {
	// One image may be declared twice, at different addresses.
	if first := f.taken[identity]; first != nil && file.Image == nil {
		first.Found = first.Found || file.Found
		first.addSpelling(file)
		return false, nil
	}
	if f.baseline != nil && *f.baseline == identity && !file.Named {
		return false, nil
	}
	if output, isOutput := f.outputs[identity]; isOutput {
		if err := f.checkOutput(file, output); err != nil {
			return false, err
		}
		if !file.Named {
			f.noteOldOutput(file, output)
			return false, nil
		}
	}
	f.taken[identity] = file
	return true, nil
}

func (f *finder) explainUnopened(file *File, err error) *diag.Diagnostic {
	if file.Named || f.expectsCounts(file) {
		return Unreadable(err)
	}
	return Unsearchable(err)
}

// attribute names the process that left an unusable profile, if that is known, since the path is then a temporary one.
// Beside a running process, an empty profile is no fault: the process has created it, and fills it when it exits.
func (f *finder) attribute(problem *diag.Diagnostic, file *File) *diag.Diagnostic {
	isEmptyProfile := file.Kind == Empty && kindByName(file.Path) == RawProfile
	if isEmptyProfile && !file.Named && len(f.request.Processes) > 0 {
		return diag.New(diag.Note, diag.ProfileEmpty, "the file is empty, as that of a running process is").In(file.Path)
	}
	writer := f.request.Writers[file.Path]
	if writer != "" && file.Kind == Empty {
		problem.Message = "it left an empty profile"
	}
	return problem.In(cmp.Or(writer, file.Path))
}

// gcovPartners returns the .gcda beside each named .gcno, and the other way round.
func (f *finder) gcovPartners() []*File {
	var partners []*File
	for _, file := range f.set.OfKind((GcovNotes | GcovData) &^ f.request.Ignored) {
		if !file.Named {
			continue
		}
		for _, path := range file.partnerPaths() {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				partners = append(partners, foundFile(path, false))
			}
		}
	}
	return partners
}
