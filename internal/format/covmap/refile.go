package covmap

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
)

// Refile moves a function, with those of its macros that are in the same file, to another
// path. It is for a catalog that is decoded and not yet shared, and a function that has a shape.
func (c *Catalog) Refile(function uint32, path string) {
	to, isKnown := c.pathIndex[path]
	if !isKnown {
		to = uint32(len(c.Paths))
		c.pathIndex[path] = to
		c.Paths = append(c.Paths, path)
	}
	// Functions of different files may have shared the old definition.
	old := c.Functions[function].Definition
	moved := cover.Definition{Shape: c.Definitions[old].Shape, Files: slices.Clone(c.Definitions[old].Files)}
	from := moved.Files[moved.Shape.Main]
	for part, file := range moved.Files {
		if file == from {
			moved.Files[part] = to
		}
	}
	c.Functions[function].Definition = uint32(len(c.Definitions))
	c.Definitions = append(c.Definitions, moved)
	c.shapeOf = append(c.shapeOf, c.shapeOf[old])
}
