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

// containerLister returns a function that gives the members before the first error.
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

// Parse calls visit with each executable, library or object in a file. Members that are none of these are passed over.
// The members of a thin archive come from borrow, by their paths from the archive's folder.
func Parse(data []byte, borrow func(path string, use func([]byte)) error, visit func(*File)) diag.List {
	w := walker{borrow: borrow, visit: visit}
	w.walk(member{data: data}, 0)
	return w.problems
}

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

func (w *walker) walk(m member, depth int) {
	if parse := fileParser(m.data); parse != nil {
		if file, err := parse(m.data); err != nil {
			w.fail(m, err)
		} else if file.bytesOfSections() > len(m.data) {
			w.fail(m, errors.New("its sections overlap"))
		} else {
			file.Member, file.data = m.name, m.data
			w.visit(file)
		}
		return
	}
	list := containerLister(m.data)
	if list == nil {
		return
	}
	if depth == maxNesting || depth > 0 && (isUniversal(m.data) || isThinArchive(m.data)) {
		w.fail(m, diag.Errorf(diag.ObjectMalformed, "archives are nested past the limit"))
		return
	}
	members, err := list(m.data)
	for _, inner := range members {
		path := inner.name
		if m.name != "" {
			inner.name = m.name + ": " + inner.name
		}
		if !inner.external {
			w.walk(inner, depth+1)
		} else if err := w.borrow(path, func(data []byte) { w.walk(member{name: inner.name, data: data}, depth+1) }); err != nil {
			w.fail(inner, diag.Errorf(diag.InputUnreadable, "cannot read this member of a thin archive: %v", err))
		}
	}
	if err != nil {
		w.fail(m, err)
	}
}
