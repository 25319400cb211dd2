package load

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/input"
)

// withStreamsSplit replaces each stream of GCC's, as a device sends it, with the data files in it.
func (r *lineReader) withStreamsSplit(files []*input.File) []*input.File {
	var split []*input.File
	for _, file := range files {
		// A build has thousands of .gcda files, and they need not be read twice.
		isPlain := file.Kind == input.GcovNotes || file.Kind == input.GcovData && (gcovFile{File: file}).hasName()
		if isPlain {
			split = append(split, file)
		} else {
			split = append(split, r.membersOf(file)...)
		}
	}
	return split
}

func (r *lineReader) membersOf(stream *input.File) []*input.File {
	data, err := stream.ReadAll()
	if err != nil {
		r.report(input.Unreadable(err))
		return nil
	}
	members, err := gcov.SplitStream(data)
	// One .gcda may lack the mark at its end, and its own reader can salvage it.
	if stream.Kind == input.GcovData && len(members) == 0 {
		return []*input.File{stream}
	}
	if err != nil {
		r.report(diag.From(err, diag.GcovMalformed).In(stream.Path).Lost().
			WithNote("kept the %s before that", diag.Count(len(members), "data file")).
			WithFix("capture the whole stream as bytes, without other output or changed line ends"))
	}
	var files []*input.File
	for i, member := range members {
		path := cmp.Or(member.Name, fmt.Sprintf("%s (part %d)", stream.Path, i+1))
		files = append(files, stream.Piece(path, input.GcovData, slices.Clip(member.Data)))
	}
	return files
}
