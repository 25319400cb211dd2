package cover

// Extents returns the span of all the text of each of the Functions.
func (f *File) Extents() []Span {
	extents := make([]Span, len(f.Functions))
	for i, function := range f.Functions {
		extent := function.Span
		for _, compiled := range function.Compiled {
			around := compiled.Shape.Around(compiled.Shape.Main)
			extent.Start = min(extent.Start, around.Start)
			extent.End = max(extent.End, around.End)
		}
		// Some tracefiles give only the start of a function. It then ends where the next one starts.
		if len(function.Compiled) == 0 && extent.End <= extent.Start {
			extent.End = At(f.lastLineBefore(i), EndOfLine)
		}
		extents[i] = extent
	}
	return extents
}

// lastLineBefore returns the last line before the function after the given one, or of the file's code.
func (f *File) lastLineBefore(function int) uint32 {
	first := f.Functions[function].Start.Line()
	if function+1 < len(f.Functions) {
		return max(first+1, f.Functions[function+1].Start.Line()) - 1
	}
	if len(f.Lines) == 0 {
		return first
	}
	return max(first, f.Lines[len(f.Lines)-1].Number)
}
