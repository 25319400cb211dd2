package gcov

import (
	"bytes"

	"github.com/profcov/profcov/internal/bulk"
	"github.com/profcov/profcov/internal/srcpath"
)

// notesReader is the state of ReadNotes. A unit of C++ has tens of thousands of small functions, and fresh memory
// costs more than reading them. So their lists are gathered in one place, and then cut to size from slabs.
type notesReader struct {
	*Unit
	// fileIndex has each spelling of each of Files. lastName is the one that was looked up last, and lastFile its index.
	fileIndex map[string]int32
	lastName  []byte
	lastFile  int32
	// spareBlocks is how many more blocks the file's size can account for.
	spareBlocks int

	// function is the one that is being read, which gets arcs and places when it ends.
	function *Function
	arcs     []Arc
	places   []place

	functionSlab bulk.Slab[Function]
	blockSlab    bulk.Slab[Block]
	arcSlab      bulk.Slab[Arc]
	placeSlab    bulk.Slab[place]
}

// ReadNotes reads a .gcno, and keeps none of the bytes. Beside an error it returns only the header.
func ReadNotes(data []byte) (*Unit, error) {
	r := newReader(data)
	u := &Unit{Header: r.Header}
	if r.Version >= SinceDirectory {
		u.Directory = string(r.text())
		if len(u.Directory) > srcpath.MaxDirectory {
			r.Failf(0, "the directory is longer than the limit of %d bytes", srcpath.MaxDirectory)
		}
	}
	if r.Version >= sinceColumns {
		r.U32() // whether blocks that never ran can be marked
	}
	n := notesReader{Unit: u, fileIndex: map[string]int32{}, spareBlocks: len(data) / 4}
	// Only clang marks the end.
	u.FromClang = r.eachRecord(n.readRecord)
	n.endFunction()
	if r.OK() && u.arrangePlaces() > len(data) {
		r.Failf(0, "its blocks have more branches on their lines than the limit of one for each byte")
	}
	if !r.OK() {
		return &Unit{Header: r.Header}, r.Err()
	}
	return u, nil
}

// readRecord starts a function, or adds to the one that was started last.
func (n *notesReader) readRecord(tag uint32, body reader, _ uint64) {
	switch {
	case tag == tagFunction:
		n.endFunction()
		n.function = n.readFunction(body)
	case n.function == nil:
	case tag == tagBlocks && n.function.Blocks == nil:
		n.readBlocks(body)
	case tag == tagArcs:
		n.readArcs(body)
	case tag == tagLines:
		n.readLines(body)
	case tag == tagConditions:
		n.function.readDecisions(body)
	}
}

// endFunction adds the current function to the unit, unless it lacks the entry and the exit that any graph has.
func (n *notesReader) endFunction() {
	if f := n.function; f != nil && len(f.Blocks) >= 2 {
		f.Arcs = n.arcSlab.Clone(n.arcs)
		f.places = n.placeSlab.Clone(n.places)
		n.Functions = append(n.Functions, f)
	}
	n.arcs = n.arcs[:0]
	n.places = n.places[:0]
}

// readArcs reads the arcs out of one block: from | {to | flags}...
func (n *notesReader) readArcs(r reader) {
	from := n.function.readBlockIndex(r)
	for r.Remaining() > 0 {
		to := n.function.readBlockIndex(r)
		arc := bulk.Extend(&n.arcs)
		arc.From = from
		arc.To = to
		arc.flags = r.U32()
	}
}

// readDecisions reads: {block | number of terms}...
func (f *Function) readDecisions(r reader) {
	const maxTerms = 64 // the bits of a mask
	for r.Remaining() > 0 {
		block := f.readBlockIndex(r)
		f.Decisions = append(f.Decisions, Decision{Block: block, Terms: int(min(r.U32(), maxTerms))})
	}
}

// internFile returns the index of a name in Files, where it adds a new one.
func (n *notesReader) internFile(name []byte) int32 {
	// Every block names its file, which is mostly that of the one before.
	if len(name) > 0 && bytes.Equal(name, n.lastName) {
		return n.lastFile
	}
	index, known := n.fileIndex[string(name)]
	if !known {
		index = n.addSpelling(string(name))
	}
	n.lastName = name
	n.lastFile = index
	return index
}

// addSpelling returns the index of a new name in Files. Two spellings of a path are one file.
func (n *notesReader) addSpelling(name string) int32 {
	clean := srcpath.WithoutDots(name)
	index, known := n.fileIndex[clean]
	if !known {
		index = int32(len(n.Files))
		n.Files = append(n.Files, clean)
		n.fileIndex[clean] = index
	}
	n.fileIndex[name] = index
	return index
}

// identity reads the start of a function's record, which is the same in notes and data.
func (r reader) identity() (ident uint32, checksums [2]uint32) {
	ident = r.U32()
	checksums[0] = r.U32()
	if r.Version >= sinceGraphChecksum {
		checksums[1] = r.U32()
	}
	return ident, checksums
}

func (n *notesReader) readFunction(r reader) *Function {
	f := &n.functionSlab.Make(1)[0]
	f.ident, f.checksums = r.identity()
	f.Name = string(r.text())
	if r.Version >= sinceColumns {
		f.Artificial = r.U32() != 0
	}
	f.File = n.internFile(r.text())
	f.Line = r.U32()
	if r.Version >= sinceColumns {
		f.Column = r.U32()
		f.EndLine = r.U32()
	}
	if r.Version >= SinceDirectory {
		f.EndColumn = r.U32()
	}
	return f
}

// readBlocks reads the number of blocks. Older versions have a word for each instead.
func (n *notesReader) readBlocks(r reader) {
	count := r.Remaining() / 4
	if r.Version >= sinceColumns {
		count = int(r.U32())
	}
	n.spareBlocks -= count
	if n.spareBlocks < 0 || count < 0 {
		r.Failf(0, "%d blocks cannot fit in the file", count)
		return
	}
	f := n.function
	f.Blocks = n.blockSlab.Make(count)
	f.Exit = 1
	if r.Version < sinceEarlyExit {
		f.Exit = int32(count - 1)
	}
}

// readBlockIndex fails the reader unless the function has that block.
func (f *Function) readBlockIndex(r reader) int32 {
	index := r.U32()
	if uint64(index) >= uint64(len(f.Blocks)) {
		r.Failf(r.Offset(), "block %d of %s does not exist", index, f.Name)
	}
	return int32(index)
}

// readLines reads a block and then its lines. A line of 0 is followed by the name of the file of the next ones.
func (n *notesReader) readLines(r reader) {
	p := place{block: n.function.readBlockIndex(r), file: n.function.File, opensStretch: true}
	for r.Remaining() > 0 {
		p.line = r.U32()
		if p.line != 0 {
			n.places = append(n.places, p)
			p.opensStretch = false
		} else if name := r.text(); len(name) > 0 {
			p.file = n.internFile(name)
			p.opensStretch = true
		}
	}
}
