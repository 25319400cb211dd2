package pgo

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

// forecast says which candidates the compiler promotes. It needs a target's code for that, so the answer depends on
// where the target was compiled. A test holds these rules to the compilers' own remarks.
type forecast struct {
	calls *Calls
	// isFrontEnd is set for clang's -fprofile-instr-generate, whose targets only the link promotes.
	isFrontEnd bool
	// units has the translation units that define each caller and candidate. An inline function has several.
	units      map[uint64][]unit
	coroutines map[*load.Binary]map[string]bool
}

// unit is a translation unit, or a codegen unit of Rust.
type unit struct {
	binary *load.Binary
	number int
}

func newForecast(calls *Calls, kind profile.Kind, symbols *symbolCache) *forecast {
	f := &forecast{
		calls:      calls,
		isFrontEnd: !kind.Has(profile.IR),
		units:      map[uint64][]unit{},
		coroutines: map[*load.Binary]map[string]bool{},
	}
	for _, call := range calls.Calls {
		for _, target := range call.Targets[:call.Candidates] {
			f.units[call.Function] = nil
			f.units[target.Value] = nil
		}
	}
	for _, b := range calls.binaries {
		f.coroutines[b] = symbols.of(b).Coroutines()
		// The symbol cache reports a binary that cannot be read again.
		_ = b.Reopen(func(file *object.File) { f.addUnits(b, file) })
	}
	return f
}

// addUnits notes the units of the functions that f.units asks for.
func (f *forecast) addUnits(b *load.Binary, file *object.File) {
	var all [][]uint64
	for _, section := range file.NameSections() {
		all = append(all, symtab.Units(section.Data)...)
	}
	for number, nameHashes := range all {
		for _, nameHash := range nameHashes {
			if units, isWanted := f.units[nameHash]; isWanted {
				f.units[nameHash] = append(units, unit{binary: b, number: number})
			}
		}
	}
}

// promotions returns those of each call, and a warning for each binary whose link may promote a wrong function.
func (f *forecast) promotions() (map[profile.SiteID][]profile.Promotion, diag.List) {
	all := map[profile.SiteID][]profile.Promotion{}
	ambiguous := map[*load.Binary][]string{}
	for _, call := range f.calls.Calls {
		// The compiler takes the targets in order, and stops at the first that it cannot promote.
		waitsForLink := f.isFrontEnd
		for _, target := range call.Targets[:call.Candidates] {
			promotion := f.ofTarget(call.Function, target.Value, waitsForLink)
			if promotion == profile.NotPromoted {
				break
			}
			waitsForLink = promotion == profile.NeedsLTO
			if b := f.splitIn(target.Value); waitsForLink && b != nil {
				ambiguous[b] = append(ambiguous[b], f.calls.Names.Display(target.Value))
				break
			}
			all[call.SiteID] = append(all[call.SiteID], promotion)
		}
	}
	var problems diag.List
	for _, b := range f.calls.binaries {
		problems = append(problems, explainAmbiguous(b, ambiguous[b])...)
	}
	return all, problems
}

// ofTarget judges one candidate. If waitsForLink is set, the compiler does not get to it before the link.
func (f *forecast) ofTarget(caller, target uint64, waitsForLink bool) profile.Promotion {
	if f.calls.OnlyInBinary[target] {
		return profile.NotPromoted
	}
	var isCallerLinked, sharesBinary, sharesUnit bool
	for _, from := range f.units[caller] {
		isCallerLinked = isCallerLinked || from.binary.Linked
		for _, to := range f.units[target] {
			sharesBinary = sharesBinary || to.binary == from.binary
			sharesUnit = sharesUnit || to == from
		}
	}
	switch {
	case sharesUnit && !waitsForLink:
		return profile.Promoted
	case !isCallerLinked && !waitsForLink:
		return profile.PromotedIfSameUnit
	case isCallerLinked && !sharesBinary:
		return profile.NotPromoted // The target is in another library.
	}
	return profile.NeedsLTO
}

// splitIn returns the binary in which a function is a coroutine, or nil.
func (f *forecast) splitIn(function uint64) *load.Binary {
	name := symtab.WithoutFile(f.calls.Names.Name(function))
	at := slices.IndexFunc(f.units[function], func(u unit) bool { return f.coroutines[u.binary][name] })
	if at < 0 {
		return nil
	}
	return f.units[function][at].binary
}

// explainAmbiguous warns of coroutines that only the link could promote. By then they have been split, and LLVM
// files all the parts under the hash of the whole.
func explainAmbiguous(b *load.Binary, coroutines []string) diag.List {
	return diag.Warnf(diag.TargetAmbiguous, "hot indirect calls start coroutines that only LTO could promote").
		InMember(b.Path, b.Member).WithItems(coroutines).
		WithNote("under LTO, LLVM may take a coroutine's .resume or .destroy for it, and then the call stays indirect").
		WithFix("point the call at an ordinary function that returns the coroutine's result").
		IfAny()
}
