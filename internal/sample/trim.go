package sample

// Trim says what becomes of cold contexts, which make up most of a profile's size.
type Trim struct {
	// ColdBelow is the smallest total that is not cold.
	ColdBelow uint64
	// Shorten cuts cold contexts down to their last Frames frames, at least 1, and adds up those that are then alike.
	Shorten bool
	Frames  int
	// Drop leaves out what is cold, or what still is after Shorten.
	Drop bool
}

// Trimmed returns the profile with fewer cold contexts, and leaves p as it is.
func (p *Profile) Trimmed(trim Trim) *Profile {
	if !trim.Shorten && !trim.Drop {
		return p
	}
	kept := NewIndex(len(p.Functions))
	var cold []*Function
	for _, f := range p.Functions {
		if f.Total >= trim.ColdBelow {
			kept.Intern(f)
		} else if trim.Shorten {
			cold = append(cold, f)
		}
	}
	for _, f := range shortened(cold, trim.Frames) {
		if position, isWarm := kept.Find(f); isWarm {
			sum := new(Function)
			sum.Add(kept.Functions[position], 1)
			sum.Add(f, 1)
			kept.Functions[position] = sum
		} else if !trim.Drop || f.Total >= trim.ColdBelow {
			kept.Intern(f)
		}
	}
	trimmed := *p
	trimmed.Functions = kept.Functions
	return &trimmed
}

// shortened returns the sums of the functions whose contexts end alike. They have no attributes, which were true
// only of the whole contexts.
func shortened(functions []*Function, frames int) []*Function {
	index := NewIndex(0)
	for _, f := range functions {
		ending := f.Context[max(len(f.Context)-frames, 0):]
		position, _ := index.Intern(&Function{Name: f.Name, Context: ending})
		index.Functions[position].Add(f, 1)
	}
	return index.Functions
}
