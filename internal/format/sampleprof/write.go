package sampleprof

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"

	"github.com/profcov/profcov/internal/sample"
)

// Options say how to write a profile.
type Options struct {
	Encoding Encoding
	// Split sets the functions that have nothing inlined apart, so that a link-time optimiser can skip them.
	// The plain binary encoding cannot.
	Split bool

	// The rest is only for the extensible encoding.
	Compress bool
	// MD5 stores the hashes of names. Without it, a name that is only known by its hash becomes a decimal number.
	MD5 bool
	// VTables stores the counts of virtual tables, which LLVM reads from release 22 on.
	VTables bool
}

// The reasons why a profile cannot be written.
var (
	ErrUnwritable = errors.New("GCC's encoding is never written, and the plain binary one holds no contexts or probes")
	ErrTooLarge   = errors.New("not even the hottest function fits in the size limit")
)

// Check returns ErrUnwritable if the encoding cannot hold a profile with these traits.
func (o *Options) Check(traits sample.Traits) error {
	fitsBinary := !traits.Contexts && !traits.Probes
	if o.Encoding == Text || o.Encoding == Extensible || (o.Encoding == Binary && fitsBinary) {
		return nil
	}
	return ErrUnwritable
}

// Write writes a profile. The same profile and options always give the same bytes.
func Write(ctx context.Context, out io.Writer, p *sample.Profile, options *Options) error {
	if err := options.Check(p.Traits); err != nil {
		return err
	}
	encode := encodeExtensible
	switch options.Encoding {
	case Text:
		return WriteText(ctx, out, p, options.Split)
	case Binary:
		encode = encodeBinary
	}
	parts := encode(ctx, p, options)
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, part := range parts {
		if _, err := out.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// EncodeWithin returns a file of at most limit bytes, for which it leaves out the coldest functions.
func EncodeWithin(ctx context.Context, p *sample.Profile, options *Options, limit uint64) ([]byte, error) {
	kept := *p
	kept.Functions = p.HottestFirst()
	var file bytes.Buffer
	for len(kept.Functions) > 0 {
		file.Reset()
		if err := Write(ctx, &file, &kept, options); err != nil {
			return nil, err
		}
		if uint64(file.Len()) <= limit {
			return file.Bytes(), nil
		}
		// Cold functions are small, so their number must fall faster than the size. Squaring is LLVM's choice.
		share := float64(limit) / float64(file.Len())
		count := int(math.Round(float64(len(kept.Functions)) * share * share))
		kept.Functions = kept.Functions[:min(count, len(kept.Functions)-1)]
	}
	return nil, ErrTooLarge
}

// functionsPerPiece is how many functions one worker encodes at a time.
const functionsPerPiece = 256

func pieceCount(functions []*sample.Function) int {
	return (len(functions) + functionsPerPiece - 1) / functionsPerPiece
}

func pieceOf(functions []*sample.Function, index int) []*sample.Function {
	start := index * functionsPerPiece
	return functions[start:min(start+functionsPerPiece, len(functions))]
}
