package profile

// Passes returns the records from before inlining, and those of the context-sensitive pass after it.
// A pass that the profile lacks is nil, and one that is all of it is p itself.
// Otherwise both share all but their lists of records with p, and their paths say which pass they are.
func (p *Profile) Passes() (first, second *Profile) {
	if !p.Kind.Has(ContextSensitive) {
		return p, nil
	}
	first, second = new(*p), new(*p)
	first.Records, second.Records = nil, nil
	for _, record := range p.Records {
		if record.ContextSensitive() {
			second.Records = append(second.Records, record)
		} else {
			first.Records = append(first.Records, record)
		}
	}
	switch {
	case len(first.Records) == 0:
		return nil, p
	case len(second.Records) == 0:
		return p, nil
	}
	first.Kind &^= ContextSensitive
	first.Origin.Path += " (first pass)"
	second.Origin.Path += " (second pass)"
	return first, second
}
