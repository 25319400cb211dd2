package load

import (
	"cmp"
	"errors"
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
func readMemory(reader *profraw.Reader, file *input.File, builds *Builds, set *input.Set) profraw.Outcome {
	var total profraw.Outcome
	err := file.Borrow(func(data []byte) error {
		image, whyStopped, err := parseImage(file, data)
		if err != nil {
			return err
		}
		all, err := takeCounts(image, builds.Binaries, set)
		total = addCounts(reader, file, all)
		switch {
		case len(all) == 0:
		case whyStopped != "":
			total.Problems = append(total.Problems, unfinished(whyStopped).In(file.Path))
		case object.IsCore(data):
			total.Problems = append(total.Problems, stillRunning("this is a snapshot of a running process").In(file.Path))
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
		if err != nil || image.Signal == 0 {
			return image, "", err
		}
		return image, fmt.Sprintf("the process was stopped by signal %d", image.Signal), nil
	}
	if file.Image == nil {
		return nil, "", fmt.Errorf("it changed while it was being read")
	}
	if trap := file.Image.Trap; trap != nil {
		whyStopped, _, _ = strings.Cut("the module trapped: "+trap.Error(), "\n")
	}
	image, err = memory.ReadDump(data, file.Image.Address, file.Image.HasAddress)
	return image, whyStopped, err
}

func doubtful(why string) *diag.Diagnostic {
	return diag.Warnf(diag.MemoryDoubtful, "these may not be the program's counters").
		WithNote("%s", why).
		WithFix("check the address of the image, and that this very binary ran")
}

func unfinished(whyStopped string) *diag.Diagnostic {
	return diag.Warnf(diag.CountsUnfinished, "lines on the crashing stack may count one too many").
		WithNote("%s, and counts are derived on the assumption that calls return", whyStopped)
}

// takeCounts tries every linked binary. It is an error if one that the user
// named, or every one, is not in the image; there may be counts all the same.
func takeCounts(image *memory.Image, binaries []*Binary, set *input.Set) ([]*memory.Counts, error) {
	var verified, unverified []*memory.Counts
	var reasons, reasonsOfNamed, lackedProfiles []string
	hasOwnProfile := false
	for _, b := range binaries {
		if !b.Linked {
			continue
		}
		counts, absent := takeCountsOf(image, b)
		mapped, isMapped := errors.AsType[*memory.MappedError](absent)
		switch {
		case isMapped && isAmongInputs(mapped.Profile, set), absent == nil && isAmongInputs(counts.Mapped, set):
			hasOwnProfile = true
		case isMapped:
			lackedProfiles = append(lackedProfiles, mapped.Profile.Path)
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
	case len(lackedProfiles) > 0:
		return verified, diag.Errorf(diag.MemoryUnusable,
			"the process ran in continuous mode, so its counts are in these files, and not in the core").
			WithItems(lackedProfiles).WithFix("pass those in place of the core")
	case (len(verified) > 0 || hasOwnProfile) && len(reasonsOfNamed) > 0:
		return verified, unusableImage(image, "some binaries are of another build than the core", reasonsOfNamed)
	case len(verified) > 0 || hasOwnProfile:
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
	d := diag.Errorf(diag.MemoryUnusable, "%s", message).WithItems(reasons)
	if len(image.Modules) == 0 {
		return d.WithFix("add the very binary that ran, and save all of the RAM after the run")
	}
	return d.WithNote("the core is of %s, with build ID %x", image.Modules[0].Path, image.Modules[0].BuildID).
		WithFix("add the very binaries that ran")
}
