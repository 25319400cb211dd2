package llvmcompat

import (
	"errors"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
)

// ExtractMapping returns the .covmapping file for a binary.
func ExtractMapping(path string) ([]byte, error) {
	data, err := fileio.ReadRegular(path, nil)
	if err != nil {
		return nil, err
	}
	var mappings [][]byte
	noMembers := func(string, func([]byte)) error { return errors.New("a thin archive cannot be converted") }
	problems := object.Parse(data, noMembers, func(f *object.File) {
		if mapping, ok := f.AsCovMapping(); ok {
			mappings = append(mappings, mapping)
		}
	})
	switch {
	case len(problems) > 0:
		return nil, problems[0].In(path)
	case len(mappings) == 0:
		return nil, load.NoMapping().In(path)
	case len(mappings) > 1:
		return nil, diag.Errorf(diag.Unsupported, "it holds %d binaries, and the output can hold one", len(mappings)).
			In(path).WithFix("take one out with ar or lipo")
	}
	return mappings[0], nil
}
