// Package doctor describes inputs and their problems, for people and as JSON. It also
// holds the checks that only matter to someone who asks what is wrong with a build.
package doctor

import (
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/match"
	"github.com/profcov/profcov/internal/profile"
)

// Examination is all that was found out about the inputs. The writers only read it.
type Examination struct {
	// Binaries, Profiles and Samples are in the order of the inputs. The other lists are sorted by path.
	Binaries   []*load.Binary
	Profiles   []ProfileFile
	Samples    []load.SampleFile
	Gcov       []*load.GcovUnit
	Tracefiles []string
	Snapshots  []string
	// Saved is the sum of the snapshots' headers.
	Saved snapshot.Header
	// Uninstrumented are the other binaries that a search found.
	Uninstrumented []string
	Problems       diag.List
}

// ProfileFile is a file of counts, with the binaries that it belongs to.
type ProfileFile struct {
	Path string
	load.RunFile
	Binaries []*load.Binary
}

// List returns an examination without its problems. The plan is nil if there was nothing to match.
func List(in *load.Inputs, lines *load.LineCounts, plan *match.Plan) *Examination {
	e := &Examination{
		Binaries:       in.Builds.Binaries,
		Profiles:       listProfiles(in, plan),
		Gcov:           lines.Gcov,
		Saved:          in.Builds.Saved.Header,
		Uninstrumented: foundUninstrumented(in, lines),
	}
	for _, file := range lines.Tracefiles {
		e.Tracefiles = append(e.Tracefiles, file.Path)
	}
	slices.Sort(e.Tracefiles)
	for _, file := range in.Builds.Saved.Files {
		e.Snapshots = append(e.Snapshots, file.Path)
	}
	slices.Sort(e.Snapshots)
	return e
}

func listProfiles(in *load.Inputs, plan *match.Plan) []ProfileFile {
	binariesOf := map[*profile.Profile][]*load.Binary{}
	for _, tie := range match.NewWriters(in.Builds.Binaries).Tie(in.Runs.All) {
		binariesOf[tie.Profile] = tie.Binaries
		if len(tie.Binaries) == 0 && plan != nil {
			binariesOf[tie.Profile] = plan.Sharing(tie.Run)
		}
	}
	var files []ProfileFile
	for order, read := range in.Runs.Files {
		if read.Header == nil && len(read.Parts) == 0 {
			continue
		}
		file := ProfileFile{Path: in.Set.Files[order].Path, RunFile: read}
		for _, part := range read.Parts {
			file.Binaries = append(file.Binaries, binariesOf[part]...)
		}
		files = append(files, file)
	}
	return files
}

// foundUninstrumented is empty beside gcov's notes or a raw heap profile, since no section marks the builds for those.
func foundUninstrumented(in *load.Inputs, lines *load.LineCounts) []string {
	if len(lines.Gcov) > 0 || in.Runs.RawHeaps > 0 {
		return nil
	}
	var paths []string
	for _, file := range in.Builds.Uninstrumented() {
		if !file.Named {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return paths
}
