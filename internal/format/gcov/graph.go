package gcov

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
	// hasSiblings is set if others start on its line.
	hasSiblings bool
	// places is in the order of files and lines.
	places []place
	// links has, for each block in turn, the indexes of the arcs into it and then of those out of it.
	links []int32
}

// In returns the indexes of the arcs into a block.
func (f *Function) In(block int32) []int32 {
	var start int32
	if block > 0 {
		start = f.Blocks[block-1].outEnd
	}
	return f.links[start:f.Blocks[block].inEnd]
}

// Out returns the indexes of the arcs out of a block.
func (f *Function) Out(block int32) []int32 {
	b := &f.Blocks[block]
	return f.links[b.inEnd:b.outEnd]
}

// AppendBranches adds the ways out of a block, other than not returning from a call. With only one, there are none.
func (f *Function) AppendBranches(arcs []*Arc, block int32) []*Arc {
	before := len(arcs)
	for _, index := range f.Out(block) {
		if arc := &f.Arcs[index]; !arc.IsCall() {
			arcs = append(arcs, arc)
		}
	}
	if len(arcs) < before+2 {
		return arcs[:before]
	}
	return arcs
}

// Block is code that runs from start to end.
type Block struct {
	Count int64
	// inEnd and outEnd are where its two lists end in the function's links.
	inEnd, outEnd int32
}

// Arc is a way from one block to another.
type Arc struct {
	From, To int32
	Count    int64
	flags    uint32
	// throws is set if only an exception takes it: it leaves a call, and is not its return.
	throws bool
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

// place says that a block has code on a line.
type place struct {
	block, file int32
	line        uint32
	// opensStretch is set for the first of a run of lines that a block has in one file.
	opensStretch bool
	// belongs is set if the block takes part in the line's count, and ends if its branches are shown there.
	belongs, ends bool
}
