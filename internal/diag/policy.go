package diag

import "slices"

// Tolerated returns the list with each error turned into a warning that counts are lost.
// It is for the problems of single inputs, once the other inputs are known to give a result.
func (l List) Tolerated() List {
	tolerated := slices.Clone(l)
	for i, problem := range l {
		if problem.Severity == Error {
			tolerated[i] = problem.WithSeverity(Warning).Lost()
		}
	}
	return tolerated
}

// Settled returns the list in the order in which it is shown. If strict is set, warnings add an error.
func (l List) Settled(strict bool) List {
	settled := slices.Clone(l)
	if strict && l.Worst() == Warning {
		settled = append(settled, Errorf(Strict, "--strict turns the warnings above into a failure"))
	}
	settled.Sort()
	return settled
}

// Advised returns the list with other fixes for some codes.
func (l List) Advised(fixes map[Code]string) List {
	advised := slices.Clone(l)
	for i, problem := range l {
		if fix, has := fixes[problem.Code]; has {
			advised[i] = problem.Clone().WithFix("%s", fix)
		}
	}
	return advised
}

// With returns a longer list that ends with the diagnostic in err. A nil error adds nothing.
func (l List) With(err error) List {
	if err == nil {
		return l
	}
	return append(slices.Clip(l), From(err, InputUnreadable))
}

// Failed reports whether an error leaves no result.
func (l List) Failed() bool { return l.Worst() == Error }

// Lossy reports whether counts or functions are missing from the result.
func (l List) Lossy() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Lossy })
}

// WithSeverity returns a copy of the diagnostic with another severity.
func (d *Diagnostic) WithSeverity(severity Severity) *Diagnostic {
	copied := d.Clone()
	copied.Severity = severity
	return copied
}

// Clone returns a copy that can be added to without changing d.
func (d *Diagnostic) Clone() *Diagnostic {
	copied := *d
	copied.Items = slices.Clip(d.Items)
	copied.Functions = slices.Clip(d.Functions)
	copied.Notes = slices.Clip(d.Notes)
	return &copied
}

// IfAny returns a list of the diagnostic if it names a function or an item, and else an empty one.
func (d *Diagnostic) IfAny() List {
	if len(d.Functions)+len(d.Items) == 0 {
		return nil
	}
	return List{d}
}
