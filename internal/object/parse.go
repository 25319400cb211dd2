package object

import (
	"bytes"
	"errors"

	"github.com/profcov/profcov/internal/diag"
)

// maxNesting limits containers within containers.
const maxNesting = 4

// Sniff reports whether a file starts like something that Parse reads.
func Sniff(head []byte) bool { return fileParser(head) != nil || containerLister(head) != nil }

// IsBitcode reports an object that is compiled only when it is linked.
func IsBitcode(head []byte) bool {
	return bytes.HasPrefix(head, []byte("BC\xc0\xde")) || bytes.HasPrefix(head, []byte("\xde\xc0\x17\x0b"))
}

// fileParser returns the parser for a file that starts with head, or nil.
func fileParser(head []byte) func([]byte) (*File, error) {
	switch {
	case isELF(head):
		return parseELF
	case isWasmModule(head):
		return parseWasm
	case isMachO(head):
		return parseMachO
	case isPE(head), isCOFF(head), isBigCOFF(head):
		return parseCOFF
	case isXCOFF(head):
		return parseXCOFF
	case isCovMapping(head):
		return parseCovMapping
	}
	return nil
}

// member is a part of a container. That of a thin archive is a file of its own.
type member struct {
	name     string
	data     []byte
	external bool
}

// containerLister returns the function that lists the members of a container that starts with head, or nil.
// After damage, that function returns the members before it beside the error.
func containerLister(head []byte) func([]byte) ([]member, error) {
	switch {
	case isArchive(head):
		return listArchive
	case isBigArchive(head):
		return listBigArchive
	case isUniversal(head):
		return listUniversal
	case isWasmComponent(head):
		return listWasmComponent
	}
	return nil
}

// Parse calls visit with each executable, library or object in a file, in order, and passes over other members.
// It returns a diagnostic for each damaged member, and still visits the rest.
//
// The members of a thin archive come from borrow, by their paths from the archive's folder.
// Their bytes last only for that call, so visit must copy what it keeps.
func Parse(data []byte, borrow func(path string, use func([]byte)) error, visit func(*File)) diag.List {
	w := walker{borrow: borrow, visit: visit}
	w.walk(member{data: data}, 0)
	return w.problems
}

// walker holds the arguments and the result of one Parse.
type walker struct {
	borrow   func(string, func([]byte)) error
	visit    func(*File)
	problems diag.List
}

func (w *walker) fail(m member, err error) {
	d := diag.From(err, diag.ObjectMalformed).Lost().WithFix("build or copy the file again")
	d.Member = m.name
	w.problems = append(w.problems, d)
}

// walk visits a member that lies within depth containers.
func (w *walker) walk(m member, depth int) {
	if parse := fileParser(m.data); parse != nil {
		w.visitFile(m, parse)
	} else if list := containerLister(m.data); list != nil {
		w.walkContainer(m, list, depth)
	}
}

func (w *walker) visitFile(m member, parse func([]byte) (*File, error)) {
	file, err := parse(m.data)
	if err != nil {
		w.fail(m, err)
		return
	}
	if file.storedSize() > len(m.data) {
		w.fail(m, errors.New("its sections overlap"))
		return
	}
	file.Member = m.name
	file.data = m.data
	w.visit(file)
}

func (w *walker) walkContainer(m member, list func([]byte) ([]member, error), depth int) {
	// These two can name the same bytes many times over, so nesting them would multiply the work.
	onlyOutermost := isUniversal(m.data) || isThinArchive(m.data)
	if depth == maxNesting || depth > 0 && onlyOutermost {
		w.fail(m, diag.Errorf(diag.ObjectMalformed, "archives are nested past the limit"))
		return
	}
	members, err := list(m.data)
	for _, inner := range members {
		path := inner.name
		if m.name != "" {
			inner.name = m.name + ": " + inner.name
		}
		if inner.external {
			w.walkExternal(inner, path, depth+1)
		} else {
			w.walk(inner, depth+1)
		}
	}
	if err != nil {
		w.fail(m, err)
	}
}

// walkExternal visits a member of a thin archive.
func (w *walker) walkExternal(m member, path string, depth int) {
	err := w.borrow(path, func(data []byte) {
		w.walk(member{name: m.name, data: data}, depth)
	})
	if err != nil {
		w.fail(m, diag.Errorf(diag.InputUnreadable, "cannot read this member of a thin archive: %v", err))
	}
}
