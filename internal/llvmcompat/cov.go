package llvmcompat

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover/llvmview"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/srcpath"
)

// CovRequest asks for coverage by llvm-cov's rules, under which the order of objects matters.
type CovRequest struct {
	// Profile is empty for a report in which nothing ran.
	Profile string
	Stdin   io.Reader
	// Arches is empty, or has one architecture for all Objects, or one for each.
	Objects, Arches []string
	CompilationDir  string
	// Search finds the binaries that the profile names by build ID. Under NeedAll, all must be found.
	Search  BinarySearch
	NeedAll bool
	// Names asks for the names of functions.
	Names bool
}

// LoadCov reads a profile and its objects, and matches them.
func LoadCov(ctx context.Context, request *CovRequest) (*llvmview.Program, diag.List) {
	in, binaries, problems, err := request.read(ctx)
	if err != nil {
		return nil, conclude(ctx, in, problems.With(err))
	}
	problems = refuseEmptyProfile(problems)
	hasFunctions := len(in.Builds.Catalog.Functions) > 0
	if !hasFunctions {
		problems = slices.Concat(problems, in.ExplainUninstrumented(), in.Builds.ExplainUnmappedFiles())
	}
	problems = append(problems, in.ExplainLinkDamage(ctx, binaries)...)
	if !hasFunctions && !problems.Failed() {
		problems = append(problems, load.NoMapping().In(strings.Join(request.Objects, ", ")))
	}
	if problems.Failed() {
		return nil, conclude(ctx, in, problems)
	}

	var program *llvmview.Program
	var unmatched diag.List
	unnamed := load.WhileNaming(ctx, in.Names, request.Names, func() {
		program, unmatched = matchFirstWins(ctx, in, binaries, onlyProfile(runsInOrder(in)))
	})
	problems = conclude(ctx, in, slices.Concat(problems, unnamed, unmatched))
	if problems.Failed() {
		return nil, problems
	}
	return program, problems
}

// refuseEmptyProfile makes an error of that warning. There is only one profile, so all code would read as not covered.
func refuseEmptyProfile(problems diag.List) diag.List {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		if problem.Code == diag.ProfileEmpty {
			problems[i] = problem.Clone()
			problems[i].Severity = diag.Error
		}
	}
	return problems
}

// read returns the inputs, even after an error, and the binaries to report on.
func (r *CovRequest) read(ctx context.Context) (*load.Inputs, []*load.Binary, diag.List, error) {
	var entries []input.Entry
	if r.Profile != "" {
		entries = append(entries, profileEntry(r.Profile, 1))
	}
	set, unlisted := input.List(ctx, append(entries, binaryEntries(r.Objects...)...), r.Stdin)
	objects := set.Files[len(entries):]
	options := load.Options{Literal: true, ResolveSource: r.resolveSource}
	in, unread := load.Read(ctx, set, options)
	binaries, err := r.chooseArches(in.Builds.Binaries, objects)
	if err != nil {
		return in, nil, slices.Concat(unlisted, unread), err
	}

	more, unfetched, err := r.findByBuildID(ctx, runsInOrder(in), binaries)
	if err != nil || len(more) == 0 {
		return in, binaries, slices.Concat(unlisted, unread, unfetched), err
	}
	// Only the profile could say that these are needed, and that is rare enough to read everything again.
	set, moreUnlisted := set.Extended(ctx, binaryEntries(more...), r.Stdin)
	in, unread = load.Read(ctx, set, options)
	binaries, err = r.chooseArches(in.Builds.Binaries, objects)
	return in, binaries, slices.Concat(unlisted, moreUnlisted, unread, unfetched), err
}

// resolveSource leaves absolute names as they are, and all those of mappings too old to record a directory.
func (r *CovRequest) resolveSource(directory, name string) string {
	if directory == "" || strings.HasPrefix(name, "/") || filepath.IsAbs(name) {
		return name
	}
	return filepath.FromSlash(srcpath.WithoutDots(cmp.Or(r.CompilationDir, directory) + "/" + name))
}

// chooseArches keeps, of each object that has an architecture in the request, only the code for that.
func (r *CovRequest) chooseArches(all []*load.Binary, objects []*input.File) ([]*load.Binary, error) {
	binaries := slices.Clone(all)
	if len(r.Arches) == 0 {
		return binaries, nil
	}
	for i := range r.Objects {
		arch := r.Arches[min(i, len(r.Arches)-1)]
		var others []string
		found := false
		binaries = slices.DeleteFunc(binaries, func(b *load.Binary) bool {
			switch {
			case b.File != objects[i] || b.Format == object.CovMapping:
				return false
			case object.SameArch(b.Arch, arch, b.Member != ""):
				found = true
				return false
			}
			if !slices.Contains(others, b.Arch) {
				others = append(others, b.Arch)
			}
			return true
		})
		if !found && len(others) > 0 {
			return nil, diag.Errorf(diag.ArchMissing, "it has no code for %s", arch).In(objects[i].Path).
				WithItems(others).WithFix("choose one of those above")
		}
	}
	return binaries, nil
}

// findByBuildID returns the paths of the binaries that the profile names and that no object is.
func (r *CovRequest) findByBuildID(
	ctx context.Context, runs []load.Run, binaries []*load.Binary,
) (paths []string, unfetched diag.List, err error) {
	isKnown := map[string]bool{}
	for _, b := range binaries {
		isKnown[b.BuildID] = true
	}
	for _, run := range runs {
		for _, id := range run.BuildIDs {
			if isKnown[id] {
				continue
			}
			isKnown[id] = true
			path, failures := r.Search.find(ctx, id)
			unfetched = append(unfetched, failures...)
			if path != "" {
				paths = append(paths, path)
			} else if r.NeedAll {
				return nil, unfetched, diag.Errorf(diag.BinaryMissing, "Missing binary ID: %x", id).In(r.Profile).
					WithFix("add the binary with -object")
			}
		}
	}
	return paths, unfetched, nil
}

// onlyProfile adds up the parts of a raw profile. An indexed one is used as it is.
func onlyProfile(runs []load.Run) *profile.Profile {
	if len(runs) == 1 && runs[0].Origin.Format == profile.Indexed {
		return runs[0].Profile
	}
	merger := profile.Merger{FirstShapeWins: true}
	merger.AddAll(load.ProfilesOf(runs))
	sum := merger.Result()
	if len(runs) > 0 {
		sum.Origin = runs[0].Origin
	}
	return sum
}
