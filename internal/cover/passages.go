package cover

// compiledDecision is a decision as one function has it.
type compiledDecision struct {
	*Definition
	decision *DecisionShape
}

// Passage is a stretch of source text that a decision is made from.
type Passage struct {
	Span
	// Part tells apart the uses of macros. InMacro is false for the text of the file that has the decision.
	Part    uint32
	InMacro bool
	// File indexes the paths that definitions refer to.
	File uint32
}

// IsSpelled reports whether the decision knows where its conditions are written.
// The other methods in this file need that.
func (d *Decision) IsSpelled() bool { return d.compiled.Definition != nil }

// IsScattered reports a decision with a condition that is recorded outside its text.
func (d *Decision) IsScattered() bool { return d.compiled.decision.Scattered }

func (c compiledDecision) passage(part uint32, span Span) Passage {
	return Passage{Span: span, Part: part, InMacro: c.Shape.Parts[part].Parent != None, File: c.Files[part]}
}

// TextOf returns where a condition is written. That has no width for a system macro,
// and is the name of the parameter for a macro's argument.
func (d *Decision) TextOf(condition int) Passage {
	r := &d.compiled.Shape.Regions()[d.Conditions[condition].region]
	return d.compiled.passage(r.Part, r.Span)
}

// TextBefore returns the text from the start of the decision to a condition: a passage for each macro on the way.
func (d *Decision) TextBefore(condition int) []Passage {
	shape := d.compiled.Shape
	own := &shape.Regions()[d.compiled.decision.Region]
	var passages []Passage
	for at := d.Conditions[condition].region; at != None; {
		r := &shape.Regions()[at]
		if r.Part == own.Part {
			return append(passages, d.compiled.passage(r.Part, Span{Start: own.Start, End: r.Start}))
		}
		passages = append(passages, d.compiled.passage(r.Part, Span{Start: shape.Around(int32(r.Part)).Start, End: r.Start}))
		at = shape.Parts[r.Part].Parent
	}
	return nil
}

// Macros returns the text of the macros that are used where the decision is shown.
func (d *Decision) Macros() []Passage {
	shape := d.compiled.Shape
	var passages []Passage
	for i, part := range shape.Parts {
		if part.Site != None && part.First < part.End && d.Contains(shape.Regions()[part.Site].Span) {
			passages = append(passages, d.compiled.passage(uint32(i), shape.Around(int32(i))))
		}
	}
	return passages
}
