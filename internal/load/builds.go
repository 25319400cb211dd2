package load

import (
	"context"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/covmap"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
	"github.com/profcov/profcov/internal/symtab"
)

// Builds is the binaries of an operation, in the order of their files.
type Builds struct {
	// Binaries have LLVM's counters or a mapping.
	Binaries []*Binary
	// Plain are the linked binaries that have neither. A heap profile may belong to one.
	Plain []*Binary
	// Catalog has the decoded mappings of all. It is empty unless Options.ResolveSource was set.
	Catalog *covmap.Catalog
	// Saved is what the snapshots hold. The catalog has their functions too.
	Saved Saved
	// OverLimit is set if the mappings together are too large to evaluate.
	OverLimit error
	// Twins is filled under Options.Namesakes.
	Twins []Twin
	// Libraries are the archive members that a program which ran is known to depend on, linked or not.
	Libraries []*Binary

	// sound are the files that were read without any problem.
	sound []*buildFile
}

// buildFile is what one file of the kind input.Binary holds.
type buildFile struct {
	*input.File
	binaries, plain []*Binary
	problems        diag.List
}

// buildReader reads files on several workers. Each file has a result of its own, so only the catalog needs a lock.
type buildReader struct {
	options Options
	names   *symtab.Table
	catalog *covmap.Catalog
	// loaders is indexed by worker, and files by input.File.Order.
	loaders []covmap.Loader
	files   []*buildFile
}

func newBuildReader(ctx context.Context, set *input.Set, names *symtab.Table, options Options) *buildReader {
	r := &buildReader{
		options: options,
		names:   names,
		catalog: covmap.NewCatalog(names, options.ResolveSource),
		loaders: make([]covmap.Loader, par.Workers(ctx)),
		files:   make([]*buildFile, len(set.Files)),
	}
	r.catalog.Packs = options.PacksShapes
	r.catalog.MayCollect = options.MayCollect
	for i := range r.loaders {
		r.loaders[i].Into = r.catalog
	}
	return r
}

func (r *buildReader) read(worker int, file *input.File) {
	result := &buildFile{File: file}
	malformed, err := eachObject(file, func(parsed *object.File, part int, carved bool) {
		binary := &Binary{File: file, Target: parsed.Target, Sizes: parsed.Sizes(), Carved: carved, part: part}
		switch {
		case parsed.Instrumented():
			result.problems = append(result.problems, r.readSections(worker, parsed, binary)...)
			result.binaries = append(result.binaries, binary)
		case parsed.Linked:
			result.plain = append(result.plain, binary)
		}
	})
	result.problems = append(result.problems, malformed...).With(err)
	for _, problem := range result.problems {
		problem.File = file.Path
	}
	r.files[file.Order] = result
}

// readSections fills in the mapping and the names of a binary.
func (r *buildReader) readSections(worker int, file *object.File, binary *Binary) diag.List {
	var problems diag.List
	if r.options.ResolveSource != nil {
		binary.Mapping, problems = r.loaders[worker].Load(file)
		if file.Linked && !keepsNamesInDebugInfo(file) && (r.options.AuditAll || mayHaveLinkDamage(file)) {
			binary.audit = auditOf(file, r.catalog.NameHashes(binary.Mapping))
		}
	}
	if !binary.hasPlainNames() {
		problems = append(problems, r.readNames(file, binary)...)
	}
	for _, problem := range problems {
		problem.Member = file.Member
	}
	return problems
}

// hasPlainNames reports the first version of mappings, which point at their names and have taken them already.
func (b *Binary) hasPlainNames() bool { return slices.Contains(b.Versions, 0) }

func (r *buildReader) readNames(file *object.File, binary *Binary) diag.List {
	var problems diag.List
	for _, section := range file.NameSections() {
		key, err := r.names.AddSection(binary.Path, section.Data)
		binary.NamesKey += key
		if err != nil {
			problem := diag.From(err, diag.NamesMalformed).WithFix("build the file again")
			problem.Section = section.Name
			problems = append(problems, problem)
		}
	}
	return problems
}

// finish decodes the mappings, once all files are read.
func (r *buildReader) finish(ctx context.Context) (*Builds, diag.List) {
	builds := &Builds{Catalog: r.catalog}
	var problems diag.List
	for _, file := range r.files {
		if file == nil {
			continue
		}
		builds.Binaries = append(builds.Binaries, file.binaries...)
		builds.Plain = append(builds.Plain, file.plain...)
		problems = append(problems, file.problems...)
		if len(file.problems) == 0 {
			builds.sound = append(builds.sound, file)
		}
	}
	noteSplitMappings(builds.Binaries)
	builds.OverLimit = r.catalog.Decode(ctx)
	return builds, problems
}

// noteSplitMappings finds the binaries whose mapping objcopy --only-keep-debug has put into another file.
func noteSplitMappings(binaries []*Binary) {
	mappedBuilds := map[string]bool{}
	for _, b := range binaries {
		if b.DebugOnly && b.BuildID != "" && b.HasMapping() {
			mappedBuilds[b.BuildID] = true
		}
	}
	for _, b := range binaries {
		b.mappedElsewhere = mappedBuilds[b.BuildID]
	}
}
