// Package sampleprof reads and writes the files of sample profiles.
//
// LLVM has three encodings: text, a plain binary one, and an extensible binary one made of sections.
// GCC's encoding is only read.
package sampleprof

import (
	"errors"

	"github.com/profcov/profcov/internal/sample"
)

// Encoding is one of the forms that a file can have.
type Encoding uint8

// The encodings.
const (
	Unknown Encoding = iota
	Text
	Binary
	Extensible
	GCC
)

func (e Encoding) String() string {
	return [...]string{"unknown", "text", "binary", "extensible binary", "GCC"}[e]
}

const (
	// LLVM's magic numbers are "SPROF42" and a byte for the encoding, stored as one LEB128 number.
	binaryMagic     = 0x5350524f463432_ff
	extensibleMagic = 0x5350524f463432_04
	version         = 103

	gccMagic = "adcg*704"
)

// File is a profile and what its file says beside it.
type File struct {
	*sample.Profile
	Encoding Encoding
	// Summary is the one that is stored. It is nil for text and GCC's encoding, which have none.
	Summary *sample.Summary
	// Sections are those of an extensible file, in the order of its table.
	Sections []Section
}

// Section is a row in the table of an extensible file.
type Section struct {
	Type SectionType
	// Flags has the bits that all sections share in its low half, and those of the type in its high half.
	Flags        uint64
	Offset, Size uint64
}

// SectionType says what a section holds.
type SectionType uint64

// The sections that are known. Others are passed over.
const (
	SummarySection   SectionType = 1
	NamesSection     SectionType = 2
	SymbolsSection   SectionType = 3
	OffsetsSection   SectionType = 4
	MetadataSection  SectionType = 5
	ContextsSection  SectionType = 6
	FunctionsSection SectionType = 32
)

// The flags of sections.
const (
	// Of any section. A flat one is the half of the split layout whose functions have nothing inlined.
	FlagCompressed = 1 << 0
	FlagFlat       = 1 << 1

	// Of the summary.
	FlagPartial       = 1 << 32
	FlagContexts      = 1 << 33
	FlagFlowSensitive = 1 << 34
	FlagPreInlined    = 1 << 36
	FlagVTables       = 1 << 37

	// Of the names.
	FlagMD5          = 1 << 32
	FlagFixedMD5     = 1 << 33
	FlagUniqueSuffix = 1 << 34

	// Of the offsets.
	FlagOrdered = 1 << 32

	// Of the metadata.
	FlagProbes     = 1 << 32
	FlagAttributes = 1 << 33
)

// ErrUnknownEncoding is the error for a file that is no sample profile.
var ErrUnknownEncoding = errors.New("this is no sample profile: expected a magic number, or a line NAME:TOTAL:HEAD")

// Read decodes a file of any encoding. The result keeps no part of data.
// The error is ErrUnknownEncoding, a *SyntaxError for text, or a diagnostic.
func Read(data []byte) (*File, error) {
	file := &File{Profile: new(sample.Profile), Encoding: Identify(data)}
	err := ErrUnknownEncoding
	switch file.Encoding {
	case Text:
		err = readText(data, file.Profile)
	case Binary:
		err = readBinary(data, file)
	case Extensible:
		err = readExtensible(data, file)
	case GCC:
		err = readGCC(data, file.Profile)
	}
	if err != nil {
		return nil, err
	}
	return file, nil
}
