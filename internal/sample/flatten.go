package sample

// Entries estimates how often a function of the profile was entered. Only with contexts is Head trusted.
// Otherwise the samples at the first location stand in. A function with any samples was entered at least once.
func (t Traits) Entries(f *Function) uint64 {
	if t.Contexts && f.Head > 0 {
		return f.Head
	}
	var entries uint64
	if len(f.Lines) > 0 && (len(f.Inlined) == 0 || f.Lines[0].Compare(f.Inlined[0].At) < 0) {
		entries = f.Lines[0].Count
	} else {
		for i := 0; i < len(f.Inlined) && f.Inlined[i].At == f.Inlined[0].At; i++ {
			entries += t.Entries(&f.Inlined[i].Function)
		}
	}
	return max(entries, min(f.Total, 1))
}

// Flattened returns a profile with one entry for each function, and leaves p as it is. If p has contexts, those of
// a function are added up. If not, each inlined copy joins its function's entry and leaves a call behind.
// An entry has the checksum, attributes and virtual tables of the first copy, in the order of p.Functions.
func (p *Profile) Flattened() *Profile {
	flat := *p
	flat.Contexts = false
	if p.Contexts {
		flat.Functions = p.WithoutContexts()
		return &flat
	}
	index := NewIndex(len(p.Functions))
	for _, root := range p.Functions {
		root.Walk(func(f *Function) {
			part := p.withCallsForInlined(f)
			position, isNew := index.Intern(part)
			if !isNew {
				entry := index.Functions[position]
				entry.Add(&Function{Checksum: entry.Checksum, Total: part.Total, Lines: part.Lines}, 1)
			}
		})
	}
	for _, f := range index.Functions {
		f.Head = flat.Entries(f)
	}
	flat.Functions = index.Functions
	return &flat
}

// withCallsForInlined returns a copy of f that calls the functions which f has inlined.
func (t Traits) withCallsForInlined(f *Function) *Function {
	own := *f
	own.Inlined = nil
	calls := Function{Checksum: f.Checksum}
	for i := range f.Inlined {
		callee := &f.Inlined[i]
		entries := t.Entries(&callee.Function)
		calls.Lines = append(calls.Lines, Line{callee.At, entries, []Target{{callee.Name, entries}}})
		own.Total -= min(own.Total, callee.Total)
		own.Total += entries
	}
	calls.Normalize()

	result := new(Function)
	result.Add(&own, 1)
	result.Add(&calls, 1)
	return result
}
