package gcov

import (
	"slices"

	"github.com/profcov/profcov/internal/srcpath"
)

// Unit is the notes of one compilation, with the counts that have been added to them.
type Unit struct {
	Header
	// Directory is where the compiler ran, if it says.
	Directory string
	FromClang bool
	Files     []string
	Functions []*Function
	// Runs and Programs come from the data.
	Runs, Programs uint32

	fileIndex map[string]int32
	// spareBlocks is how many more the file's size can account for.
	spareBlocks int
}

// Function is a flow graph. Block 0 is its entry.
type Function struct {
	Name string
	// File indexes Unit.Files. Columns and the end are 0 before GCC 8.
	File                             int32
	Line, Column, EndLine, EndColumn uint32
	// Artificial is set for code that the compiler made up, such as an implicit destructor.
	Artificial bool
	Blocks     []Block
	Arcs       []Arc
	Exit       int32
	Decisions  []Decision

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

const (
	onTree = 1 << iota
	fake
	fallsThrough
)

// IsCall reports the arc that stands for a call that does not return.
func (a *Arc) IsCall() bool { return a.flags&fake != 0 }

// FallsThrough reports the arc to the next block.
func (a *Arc) FallsThrough() bool { return a.flags&fallsThrough != 0 }

// Decision is a Boolean expression under -fcondition-coverage. Its masks have a bit for each term that was seen to decide it.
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

// ReadNotes keeps none of the bytes.
func ReadNotes(data []byte) (*Unit, error) {
	r := newReader(data)
	u := &Unit{Header: r.Header, fileIndex: map[string]int32{}, spareBlocks: len(data) / 4}
	if r.Version >= SinceDirectory {
		if u.Directory = string(r.text()); len(u.Directory) > srcpath.MaxDirectory {
			r.Failf(0, "the directory is longer than the limit of %d bytes", srcpath.MaxDirectory)
		}
	}
	if r.Version >= sinceColumns {
		r.U32()
	}
	var f *Function
	// Only clang marks the end.
	u.FromClang = r.eachRecord(func(tag uint32, body reader, _ uint64) {
		switch {
		case tag == tagFunction:
			f = u.readFunction(body)
			u.Functions = append(u.Functions, f)
		case f == nil:
		case tag == tagBlocks && f.Blocks == nil:
			u.readBlocks(body, f)
		case tag == tagArcs:
			for from := f.block(body); body.Remaining() > 0; {
				f.Arcs = append(f.Arcs, Arc{From: from, To: f.block(body), flags: body.U32()})
			}
		case tag == tagLines:
			u.readLines(body, f)
		case tag == tagConditions:
			for body.Remaining() > 0 {
				f.Decisions = append(f.Decisions, Decision{Block: f.block(body), Terms: int(min(body.U32(), 64))})
			}
		}
	})
	u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool { return len(f.Blocks) < 2 })
	if r.OK() && u.branchRows() > len(data) {
		r.Failf(0, "its blocks have more branches on their lines than the limit of one for each byte")
		u.Functions = nil
	}
	return u, r.Err()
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

func (u *Unit) file(name []byte) int32 {
	index, known := u.fileIndex[string(name)]
	if known {
		return index
	}
	// Two spellings of a path are one file.
	clean := srcpath.WithoutDots(string(name))
	if index, known = u.fileIndex[clean]; !known {
		index, u.Files = int32(len(u.Files)), append(u.Files, clean)
	}
	u.fileIndex[string(name)], u.fileIndex[clean] = index, index
	return index
}

func (r reader) identity() (ident uint32, checksums [2]uint32) {
	if ident, checksums[0] = r.U32(), r.U32(); r.Version >= sinceGraphChecksum {
		checksums[1] = r.U32()
	}
	return ident, checksums
}

func (u *Unit) readFunction(r reader) *Function {
	f := new(Function)
	f.ident, f.checksums = r.identity()
	f.Name = string(r.text())
	f.Artificial = r.Version >= sinceColumns && r.U32() != 0
	if f.File, f.Line = u.file(r.text()), r.U32(); r.Version >= sinceColumns {
		f.Column, f.EndLine = r.U32(), r.U32()
	}
	if r.Version >= SinceDirectory {
		f.EndColumn = r.U32()
	}
	return f
}

func (u *Unit) readBlocks(r reader, f *Function) {
	count := r.Remaining() / 4
	if r.Version >= sinceColumns {
		count = int(r.U32())
	}
	if u.spareBlocks -= count; u.spareBlocks < 0 || count < 0 {
		r.Failf(0, "%d blocks cannot fit in the file", count)
		return
	}
	if f.Blocks, f.Exit = make([]Block, count), 1; r.Version < sinceEarlyExit {
		f.Exit = int32(count - 1)
	}
}

func (f *Function) block(r reader) int32 {
	index := r.U32()
	if uint64(index) >= uint64(len(f.Blocks)) {
		r.Failf(r.Offset(), "block %d of %s does not exist", index, f.Name)
	}
	return int32(index)
}

func (u *Unit) readLines(r reader, f *Function) {
	p := place{block: f.block(r), file: f.File, stretch: int32(len(f.places))}
	for r.Remaining() > 0 {
		if p.line = r.U32(); p.line != 0 {
			f.places = append(f.places, p)
		} else if name := r.text(); len(name) > 0 {
			p.file, p.stretch = u.file(name), int32(len(f.places))
		}
	}
}
