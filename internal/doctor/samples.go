package doctor

import (
	"github.com/profcov/profcov/internal/load"
)

const sampleFormat = "sample"

// describeSamples gives the encoding as the kind, and the lines that have samples as the counters.
func describeSamples(file load.SampleFile) profileFile {
	summary := file.Summarize(nil)
	d := profileFile{
		Path:      file.Input.Path,
		Format:    sampleFormat,
		Kind:      file.Encoding.String(),
		Functions: int(summary.Functions),
		Counters:  int(summary.Lines),
		BuildIDs:  []string{},
		Holds:     []string{},
		Binaries:  []string{},
	}
	holds := func(applies bool, what string) {
		if applies {
			d.Holds = append(d.Holds, what)
		}
	}
	holds(file.Contexts, "calling contexts")
	holds(file.Probes, "pseudo-probes")
	holds(file.PreInlined, "inlining decisions")
	holds(file.FlowSensitive, "flow-sensitive discriminators")
	holds(file.HasVTables(), "vtable targets")
	holds(file.Hashed, "hashed names")
	holds(file.Partial, "only a part of the program")
	holds(len(file.Symbols) > 0, "a symbol list")
	return d
}
