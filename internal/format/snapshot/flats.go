package snapshot

import (
	"bytes"
	"maps"
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// appendFileFlats sorts the flats by their bytes, since they come in no fixed order.
func appendFileFlats(dst []byte, file FileFlats) []byte {
	dst = appendString(dst, file.Path)
	dst = appendList(dst, slices.Sorted(maps.Keys(file.Names)), func(dst []byte, hash uint64) []byte {
		return appendString(appendHash(dst, hash), file.Names[hash])
	})
	dst = appendList(dst, slices.Compact(slices.Sorted(slices.Values(file.Negative))), appendHash)
	encoded := make([][]byte, len(file.Flats))
	for i := range file.Flats {
		encoded[i] = appendFlat(nil, &file.Flats[i])
	}
	slices.SortFunc(encoded, bytes.Compare)
	return appendList(dst, encoded, func(dst, flat []byte) []byte { return append(dst, flat...) })
}

// Flats decodes the coverage that came from gcov and LCOV files.
func (r *Reader) Flats() (files []FileFlats, err error) {
	err = r.decode(flatsSection, func(c *wire.Cursor) { files = readFlatsOfFiles(c) })
	return files, err
}

func readFlatsOfFiles(c *wire.Cursor) []FileFlats {
	const fileSize = 4
	return readList(c, fileSize, readFileFlats)
}

func readFileFlats(c *wire.Cursor) FileFlats {
	const hashSize, flatSize = 8, 5
	file := FileFlats{Path: readString(c), Names: map[uint64]string{}}
	for range c.Count("names", hashSize+1) {
		hash := c.U64()
		file.Names[hash] = readString(c)
	}
	file.Negative = readList(c, hashSize, (*wire.Cursor).U64)
	file.Flats = readList(c, flatSize, readFlat)
	return file
}

func appendFlat(dst []byte, flat *cover.Flat) []byte {
	dst = appendFlag(dst, flat.StartsAtBodies)
	dst = appendLines(dst, flat.Lines)
	dst = appendList(dst, flat.Functions, appendFunction)
	dst = appendList(dst, flat.Branches, appendBranchSet)
	return appendList(dst, flat.Conditions, appendCondition)
}

func readFlat(c *wire.Cursor) (flat cover.Flat) {
	const functionSize, setSize, conditionSize = 14, 4, 7
	flat.StartsAtBodies = readFlag(c)
	flat.Lines = readLines(c)
	flat.Functions = readList(c, functionSize, readFunction)
	flat.Branches = readList(c, setSize, readBranchSet)
	flat.Conditions = readList(c, conditionSize, readCondition)
	return flat
}

// appendLines writes each line as its distance from the one before.
func appendLines(dst []byte, lines []cover.Line) []byte {
	var previous uint32
	return appendList(dst, lines, func(dst []byte, line cover.Line) []byte {
		dst = appendNumber(dst, line.Number-previous)
		previous = line.Number
		return appendNumber(appendFlag(dst, line.NeedsException), line.Count)
	})
}

func readLines(c *wire.Cursor) []cover.Line {
	const lineSize = 3
	var number uint32
	return readList(c, lineSize, func(c *wire.Cursor) cover.Line {
		number += readBelow(c, "distance between lines", cover.MaxLine+1-number)
		return cover.Line{Number: number, NeedsException: readFlag(c), Count: readCount(c)}
	})
}

func appendFunction(dst []byte, function cover.FlatFunction) []byte {
	dst = appendPosition(appendPosition(dst, function.Start), function.End)
	dst = appendHash(dst, function.NameHash)
	return appendNumber(appendNumber(dst, function.Family), function.Count)
}

func readFunction(c *wire.Cursor) (function cover.FlatFunction) {
	function.Span = cover.Span{Start: readPosition(c), End: readPosition(c)}
	function.NameHash = c.U64()
	function.Family = c.ULEB()
	function.Count = readCount(c)
	return function
}

func appendPosition(dst []byte, p cover.Position) []byte {
	return appendNumber(appendNumber(dst, p.Line()), p.Column())
}

func readPosition(c *wire.Cursor) cover.Position { return cover.At(readLine(c), readUint32(c)) }

func readOrigin(c *wire.Cursor) cover.Origin { return readBelow(c, "origin", cover.FromElsewhere+1) }

func appendBranchSet(dst []byte, set cover.BranchSet) []byte {
	dst = appendNumber(appendNumber(appendNumber(dst, set.Line), set.Origin), set.Twin)
	return appendList(dst, set.Outcomes, func(dst []byte, o cover.FlatOutcome) []byte {
		dst = appendNumber(appendNumber(dst, o.Branch), o.Side)
		return appendNumber(appendNumber(dst, o.Exception), o.Count)
	})
}

func readBranchSet(c *wire.Cursor) cover.BranchSet {
	const outcomeSize = 4
	set := cover.BranchSet{Line: readLine(c), Origin: readOrigin(c), Twin: readUint32(c)}
	var previous uint32
	set.Outcomes = readList(c, outcomeSize, func(c *wire.Cursor) (o cover.FlatOutcome) {
		o.Branch = readUint32(c)
		o.Side = cover.Side(readUint32(c))
		o.Exception = readBelow(c, "role in exceptions", cover.Unwinds+1)
		o.Count = readCount(c)
		if o.Branch < previous {
			c.Failf(c.Offset(), "the branches of line %d are out of order", set.Line)
		}
		previous = o.Branch
		return o
	})
	return set
}

func appendCondition(dst []byte, condition cover.FlatCondition) []byte {
	dst = appendNumber(appendNumber(dst, condition.Line), condition.Origin)
	dst = appendNumber(appendNumber(appendNumber(dst, condition.Terms), condition.Twin), condition.Term)
	return appendFlag(appendFlag(dst, condition.Decided[cover.False]), condition.Decided[cover.True])
}

func readCondition(c *wire.Cursor) (condition cover.FlatCondition) {
	condition.Line = readLine(c)
	condition.Origin = readOrigin(c)
	condition.Terms = readUint32(c)
	condition.Twin = readUint32(c)
	condition.Term = readUint32(c)
	condition.Decided = [2]bool{cover.False: readFlag(c), cover.True: readFlag(c)}
	return condition
}

// checkLines refuses the lines that gcov and LCOV files may have, and that no reader of a snapshot would take.
func checkLines(files []FileFlats) error {
	for _, file := range files {
		for i := range file.Flats {
			if line := highestLine(&file.Flats[i]); line > cover.MaxLine {
				return diag.Errorf(diag.OutputUnwritable, "%s has a line %d, past a snapshot's limit of %d",
					file.Path, line, cover.MaxLine).WithFix("leave out the input that has this file")
			}
		}
	}
	return nil
}

func highestLine(flat *cover.Flat) (highest uint32) {
	for _, line := range flat.Lines {
		highest = max(highest, line.Number)
	}
	for _, function := range flat.Functions {
		highest = max(highest, function.Start.Line(), function.End.Line())
	}
	for _, set := range flat.Branches {
		highest = max(highest, set.Line)
	}
	for _, condition := range flat.Conditions {
		highest = max(highest, condition.Line)
	}
	return highest
}
