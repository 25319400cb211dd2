package lcov

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// builder gathers the lines of one record.
type builder struct {
	Record
	functions []function
	byName    map[string]int
	// calls waits for the end of the record, since FNDA may come before FN.
	calls   map[string]uint64
	leaders map[uint32]cover.Span
	// arcs numbers the branches that are named by an expression, for each line and block.
	arcs map[[2]uint32]map[string]uint32
}

type function struct {
	cover.Span
	name string
	// family is equal for the instantiations of one function.
	family string
}

func newBuilder(path string) *builder {
	return &builder{Record: Record{path, cover.Flat{FromTracefile: true}}, byName: map[string]int{}, calls: map[string]uint64{},
		leaders: map[uint32]cover.Span{}, arcs: map[[2]uint32]map[string]uint32{}}
}

// add reports whether the line is valid.
func (b *builder) add(key, value string) bool {
	f := &fields{rest: value}
	switch key {
	case "DA":
		if line := (cover.Line{Number: f.number(), Count: f.count(f.text())}); line.Number > 0 {
			b.Lines = append(b.Lines, line)
		}
	case "FN":
		span := f.span()
		b.declare(span, f.rest, "")
	case "FNDA":
		count := f.count(f.text())
		b.calls[f.rest] = profile.Add(b.calls[f.rest], count)
	case "FNL":
		index := f.number()
		b.leaders[index] = f.span()
	case "FNA":
		index, count := f.number(), f.count(f.text())
		span, known := b.leaders[index]
		b.declare(span, f.rest, fmt.Sprint(index))
		b.calls[f.rest], f.bad = profile.Add(b.calls[f.rest], count), f.bad || !known
	case "BRDA":
		b.addBranch(f)
	case "MCDC":
		b.addCondition(f)
	case "FNF", "FNH", "BRF", "BRH", "LF", "LH", "MCF", "MCH", "MRF", "MRH", "VER":
	default:
		return false
	}
	return !f.bad
}

// span reads a first line and, if a number follows, a last one.
func (f *fields) span() cover.Span {
	first := f.number()
	last := first
	if f.rest != "" && strings.Trim(strings.SplitN(f.rest, ",", 2)[0], "0123456789") == "" {
		last = f.number()
	}
	return cover.Span{Start: cover.At(first, 0), End: cover.At(last, 0)}
}

func (b *builder) declare(span cover.Span, name, family string) {
	if _, known := b.byName[name]; !known {
		b.byName[name], b.functions = len(b.functions), append(b.functions, function{span, name, family})
	}
}

func (b *builder) addBranch(f *fields) {
	line, blockText := f.number(), f.text()
	if strings.Contains(blockText, "U") {
		return // Marked as unreachable, which lcov leaves out too.
	}
	// GCC 4 calls some blocks 4294967295.
	block, err := strconv.ParseUint(strings.TrimLeft(blockText, "ef"), 10, 32)
	at := strings.LastIndexByte(f.rest, ',')
	if f.bad = f.bad || err != nil || at < 0; f.bad {
		return
	}
	arc, err := strconv.ParseUint(f.rest[:at], 10, 31)
	if key := [2]uint32{line, uint32(block)}; err != nil {
		if b.arcs[key] == nil {
			b.arcs[key] = map[string]uint32{}
		}
		if _, known := b.arcs[key][f.rest[:at]]; !known {
			b.arcs[key][f.rest[:at]] = uint32(len(b.arcs[key]))
		}
		arc = uint64(b.arcs[key][f.rest[:at]])
	}
	b.Outcomes = append(b.Outcomes, cover.FlatOutcome{Line: line, Branch: uint32(block), Side: cover.FirstArc + cover.Side(arc), Count: f.count(f.rest[at+1:])})
}

func (b *builder) addCondition(f *fields) {
	line, size := f.number(), f.text()
	if strings.HasPrefix(size, "U") {
		return
	}
	terms, sense, count, term := f.parse(size), slices.Index([]string{"f", "t"}, f.text()), f.count(f.text()), f.number()
	if f.bad = f.bad || sense < 0 || term >= terms || terms > 64; !f.bad {
		decision := cover.FlatDecision{Line: line, Terms: int(terms)}
		decision.Seen[sense] = min(count, 1) << term
		b.Decisions = append(b.Decisions, decision)
	}
}

func (b *builder) finish(names *symtab.Table) Record {
	slices.SortStableFunc(b.Lines, func(a, b cover.Line) int { return cmp.Compare(a.Number, b.Number) })
	b.restartArcs()
	slices.SortStableFunc(b.functions, func(a, b function) int { return cmp.Compare(a.Start, b.Start) })
	for rest := b.functions; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Start == rest[0].Start {
			n++
		}
		b.addFunctions(rest[:n], names)
		rest = rest[n:]
	}
	return b.Record
}

// restartArcs undoes llvm-cov's numbering, in which the second branch of a line has the sides 2 and 3.
func (b *builder) restartArcs() {
	continues := func(o cover.FlatOutcome) bool { return o.Side.Number()/2 == o.Branch }
	if !slices.ContainsFunc(b.Outcomes, func(o cover.FlatOutcome) bool { return !continues(o) }) {
		for i := range b.Outcomes {
			b.Outcomes[i].Side -= 2 * cover.Side(b.Outcomes[i].Branch)
		}
	}
}

// addFunctions takes those of one line. Other tools list each instantiation, under its symbol and in any order.
func (b *builder) addFunctions(functions []function, names *symtab.Table) {
	for i := range functions {
		if f := &functions[i]; len(functions) > 1 && f.family == "" {
			f.family = symtab.Family(f.name)
		}
	}
	slices.SortStableFunc(functions, func(a, b function) int { return cmp.Compare(a.family, b.family) })
	rank := 0
	for i, f := range functions {
		if i == 0 || f.family == "" || f.family != functions[i-1].family {
			rank++
		}
		name := f.name
		if strings.ContainsAny(name, "(<") {
			name = strings.ReplaceAll(name, ";", ",")
		}
		b.Functions = append(b.Functions, cover.FlatFunction{Span: f.Span, Rank: rank,
			Instantiation: cover.Instantiation{NameHash: names.AddNames([]string{name})[0], Count: b.calls[f.name]}})
	}
}
