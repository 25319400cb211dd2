package gcov

import (
	"slices"

	"github.com/profcov/profcov/internal/srcpath"
)

// Unit is the notes of one compilation, with the counts that have been added to them.
// AddData and Sources change it, so it belongs to one goroutine at a time.
type Unit struct {
	Header
	// Directory is where the compiler ran, if it says.
	Directory string
	FromClang bool
	Files     []string
	Functions []*Function
	// Runs and Programs come from the data.
	Runs, Programs uint32

	// fileIndex has each spelling of each of Files.
	fileIndex map[string]int32
	// spareBlocks is how many more blocks the file's size can account for.
	spareBlocks int
}

// entryBlock is where every function starts.
const entryBlock = 0

// Function is a flow graph. Its counts, and the arcs of its blocks, are complete only after Unit.Sources.
type Function struct {
	Name string
	// File indexes Unit.Files. Columns and the end are 0 before GCC 8.
	File                             int32
	Line, Column, EndLine, EndColumn uint32
	// Artificial is set for code that the compiler made up, such as an implicit destructor.
	Artificial bool
	Blocks     []Block
	Arcs       []Arc
	Exit       int32 // the block that every return leads to
	Decisions  []Decision

	// The data finds the function by ident, and shows by the checksums that it is of the same code.
	ident     uint32
	checksums [2]uint32
	places    []place
}

// Block is code that runs from start to end.
type Block struct {
	Count int64
	// In and Out index the function's arcs.
	In, Out []int32
}

// Arc is a way from one block to another.
type Arc struct {
	From, To int32
	Count    int64
	flags    uint32
}

// The flags of an arc.
const (
	onTree = 1 << iota // It has no counter; its count follows from the others.
	fake               // No jump takes it; see IsCall.
	fallsThrough
)

// IsCall reports the arc that stands for a call that does not return.
func (a *Arc) IsCall() bool { return a.flags&fake != 0 }

// FallsThrough reports the arc to the next block.
func (a *Arc) FallsThrough() bool { return a.flags&fallsThrough != 0 }

// Decision is a Boolean expression under -fcondition-coverage.
// Its masks have a bit for each term that was seen to decide it.
type Decision struct {
	Block       int32
	Terms       int
	True, False uint64
}

// place says that a block has code on a line. Each run of lines in one file is a stretch.
type place struct {
	block, file, stretch int32
	line                 uint32
}

// ReadNotes reads a .gcno, and keeps none of the bytes. Beside an error it returns what it read before the damage.
func ReadNotes(data []byte) (*Unit, error) {
	r := newReader(data)
	u := &Unit{Header: r.Header, fileIndex: map[string]int32{}, spareBlocks: len(data) / 4}
	if r.Version >= SinceDirectory {
		u.Directory = string(r.text())
		if len(u.Directory) > srcpath.MaxDirectory {
			r.Failf(0, "the directory is longer than the limit of %d bytes", srcpath.MaxDirectory)
		}
	}
	if r.Version >= sinceColumns {
		r.U32() // whether blocks that never ran can be marked
	}
	// Only clang marks the end.
	u.FromClang = r.eachRecord(u.readRecord)
	// Any graph has an entry and an exit.
	u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool { return len(f.Blocks) < 2 })
	if r.OK() && u.branchRows() > len(data) {
		r.Failf(0, "its blocks have more branches on their lines than the limit of one for each byte")
		u.Functions = nil
	}
	return u, r.Err()
}

// readRecord starts a function, or adds to the one that was started last.
func (u *Unit) readRecord(tag uint32, body reader, _ uint64) {
	if tag == tagFunction {
		u.Functions = append(u.Functions, u.readFunction(body))
		return
	}
	if len(u.Functions) == 0 {
		return
	}
	f := u.Functions[len(u.Functions)-1]
	switch {
	case tag == tagBlocks && f.Blocks == nil:
		u.readBlocks(body, f)
	case tag == tagArcs:
		f.readArcs(body)
	case tag == tagLines:
		u.readLines(body, f)
	case tag == tagConditions:
		f.readDecisions(body)
	}
}

// readArcs reads the arcs out of one block: from | {to | flags}...
func (f *Function) readArcs(r reader) {
	from := f.readBlockIndex(r)
	for r.Remaining() > 0 {
		to := f.readBlockIndex(r)
		f.Arcs = append(f.Arcs, Arc{From: from, To: to, flags: r.U32()})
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

// branchRows bounds the branches and decisions of all lines, since a block's are shown on each line where it ends.
func (u *Unit) branchRows() (rows int) {
	for _, f := range u.Functions {
		ways := make([]int, len(f.Blocks))
		for _, arc := range f.Arcs {
			ways[arc.From]++
		}
		for _, d := range f.Decisions {
			ways[d.Block] += 1 + d.Terms
		}
		for _, m := range f.mentions(u.FromClang) {
			if m.ends {
				rows += ways[m.block]
			}
		}
	}
	return rows
}

// internFile returns the index of a name in Files, where it adds a new one.
func (u *Unit) internFile(name []byte) int32 {
	if index, known := u.fileIndex[string(name)]; known {
		return index
	}
	// Two spellings of a path are one file.
	clean := srcpath.WithoutDots(string(name))
	index, known := u.fileIndex[clean]
	if !known {
		index = int32(len(u.Files))
		u.Files = append(u.Files, clean)
		u.fileIndex[clean] = index
	}
	u.fileIndex[string(name)] = index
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

func (u *Unit) readFunction(r reader) *Function {
	f := new(Function)
	f.ident, f.checksums = r.identity()
	f.Name = string(r.text())
	if r.Version >= sinceColumns {
		f.Artificial = r.U32() != 0
	}
	f.File = u.internFile(r.text())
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
func (u *Unit) readBlocks(r reader, f *Function) {
	count := r.Remaining() / 4
	if r.Version >= sinceColumns {
		count = int(r.U32())
	}
	u.spareBlocks -= count
	if u.spareBlocks < 0 || count < 0 {
		r.Failf(0, "%d blocks cannot fit in the file", count)
		return
	}
	f.Blocks = make([]Block, count)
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
func (u *Unit) readLines(r reader, f *Function) {
	p := place{block: f.readBlockIndex(r), file: f.File, stretch: int32(len(f.places))}
	for r.Remaining() > 0 {
		p.line = r.U32()
		if p.line != 0 {
			f.places = append(f.places, p)
		} else if name := r.text(); len(name) > 0 {
			p.file = u.internFile(name)
			p.stretch = int32(len(f.places))
		}
	}
}
