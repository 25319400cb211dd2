package load

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/object"
)

// readMemory adds the counters in a core or a memory image to the reader's sums, as if the program had written them.
func readMemory(reader *profraw.Reader, file *input.File, builds *Builds) profraw.Outcome {
	var total profraw.Outcome
	err := file.Borrow(func(data []byte) error {
		image, whyStopped, err := parseImage(file, data)
		if err != nil {
			return err
		}
		all, err := takeCounts(image, builds.Binaries)
		for _, counts := range all {
			outcome := reader.Read(&profraw.Input{
				File:   bytes.NewReader(counts.Profile),
				Size:   int64(len(counts.Profile)),
				Path:   file.Path,
				Order:  file.Order,
				Weight: file.Weight,
			})
			total.First = cmp.Or(outcome.First, total.First)
			total.Added = append(total.Added, outcome.Added...)
			total.Problems = append(total.Problems, outcome.Problems...)
		}
		if len(all) > 0 && whyStopped != "" {
			total.Problems = append(total.Problems, unfinished(whyStopped).In(file.Path))
		}
		return err
	})
	if err != nil {
		total.Problems = append(total.Problems, diag.From(err, diag.InputUnreadable).In(file.Path).Lost())
	}
	return total
}

// parseImage also says why the program stopped, if that was in the middle of a call.
func parseImage(file *input.File, data []byte) (image *memory.Image, whyStopped string, err error) {
	if object.IsCore(data) {
		image, err = memory.ReadCore(data)
		if err != nil {
			return nil, "", err
		}
		return image, fmt.Sprintf("the process was stopped by signal %d", image.Signal), nil
	}
	if file.Image == nil {
		return nil, "", fmt.Errorf("it changed while it was being read")
	}
	if trap := file.Image.Trap; trap != nil {
		whyStopped, _, _ = strings.Cut("the module trapped: "+trap.Error(), "\n")
	}
	return memory.Flat(data, file.Image.Address, file.Image.HasAddress), whyStopped, nil
}

func unfinished(whyStopped string) *diag.Diagnostic {
	return diag.Warnf(diag.CountsUnfinished, "lines on the crashing stack may count one too many").
		WithNote("%s, and counts are derived on the assumption that calls return", whyStopped)
}

// takeCounts tries every linked binary. It is an error if one that the user
// named, or every one, is not in the image; there may be counts all the same.
func takeCounts(image *memory.Image, binaries []*Binary) ([]*memory.Counts, error) {
	var verified, unverified []*memory.Counts
	var reasons, reasonsOfNamed []string
	for _, b := range binaries {
		if !b.Linked {
			continue
		}
		counts, absent := takeCountsOf(image, b)
		switch {
		case absent != nil:
			reason := fmt.Sprintf("%s: %v", b, absent)
			reasons = append(reasons, reason)
			if b.Named && hasModuleNamed(image, filepath.Base(b.Path)) {
				reasonsOfNamed = append(reasonsOfNamed, reason)
			}
		case !counts.Verified:
			unverified = append(unverified, counts)
		case !slices.ContainsFunc(verified, func(other *memory.Counts) bool { return other.At == counts.At }):
			verified = append(verified, counts)
		}
	}
	switch {
	case len(verified) > 0 && len(reasonsOfNamed) > 0:
		return verified, unusableImage(image, "some binaries are of another build than the core", reasonsOfNamed)
	case len(verified) > 0:
		return verified, nil
	case len(unverified) == 1:
		return unverified, nil
	case len(unverified) > 1:
		return nil, diag.Errorf(diag.MemoryUnusable,
			"the image has no records, so it could belong to any of %d binaries", len(unverified)).
			WithFix("name only the one that ran")
	}
	return nil, unusableImage(image, "no binary among the inputs has its counters there", reasons)
}

func takeCountsOf(image *memory.Image, b *Binary) (counts *memory.Counts, absent error) {
	unread := b.Reopen(func(file *object.File) { counts, absent = image.Take(file) })
	return counts, cmp.Or(unread, absent)
}

func hasModuleNamed(image *memory.Image, name string) bool {
	return slices.ContainsFunc(image.Modules, func(m memory.Module) bool { return path.Base(m.Path) == name })
}

func unusableImage(image *memory.Image, message string, reasons []string) error {
	d := diag.Errorf(diag.MemoryUnusable, "%s", message).WithItems(reasons).WithFix("add the very binaries that ran")
	if len(image.Modules) > 0 {
		d.WithNote("the core is of %s, with build ID %x", image.Modules[0].Path, image.Modules[0].BuildID)
	}
	return d
}
