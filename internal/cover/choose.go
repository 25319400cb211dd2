package cover

import "slices"

// WithEmptyFiles returns a program that also has some files without coverage. It must not have them yet.
func (p *Program) WithEmptyFiles(paths []string) *Program {
	wider := *p
	wider.sources = slices.Clone(p.sources)
	for _, path := range paths {
		wider.sources = append(wider.sources, sourceFile{path: path})
	}
	wider.sortSources()
	return &wider
}

// Without returns a program that lacks the files whose indexes are marked.
func (p *Program) Without(marked []bool) *Program {
	narrower := *p
	narrower.sources = nil
	for i, file := range p.sources {
		if !marked[i] {
			narrower.sources = append(narrower.sources, file)
		}
	}
	return &narrower
}
