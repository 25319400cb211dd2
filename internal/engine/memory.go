package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/capture/memory"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
)

// Memory is an image of a program's memory, to be read against the binaries.
type Memory struct {
	Path string
	// Data, if it is not nil, stands in for the file.
	Data       []byte
	Address    uint64
	HasAddress bool
	// Trap is set if the program stopped in the middle of a call.
	Trap error
}

func (l *loader) listMemory() {
	for i := range l.request.Memory {
		m := &l.request.Memory[i]
		in := &input{path: m.Path, named: true, weight: 1, memory: m, piped: m.Data != nil, data: m.Data}
		if info, err := os.Stat(m.Path); err == nil && !in.piped {
			l.claim(fileio.Identify(m.Path, info), in)
		}
		l.inputs = append(l.inputs, in)
	}
}

// noteMemory puts an image or a core aside until the binaries are known.
func (l *loader) noteMemory(_ *worker, order int, _ *fileio.Source) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.images = append(l.images, order)
}

func (l *loader) readImages(ctx context.Context) {
	par.Each(ctx, len(l.images), func(worker, i int) {
		order := l.images[i]
		in := l.inputs[order]
		source, err := in.open()
		if err == nil {
			defer source.Close()
			err = source.Borrow(func(data []byte) error { return l.readImage(&l.workers[worker], order, data) })
		}
		if err != nil {
			l.report(diag.From(err, diag.InputUnreadable).In(in.path).Lost())
		}
	})
}

func (l *loader) readImage(w *worker, order int, data []byte) (err error) {
	in := l.inputs[order]
	var image *memory.Image
	var stopped string
	if object.IsCore(data) {
		if image, err = memory.ReadCore(data); err != nil {
			return err
		}
		stopped = fmt.Sprintf("the process was stopped by signal %d", image.Signal)
	} else if image = memory.Flat(data, in.memory.Address, in.memory.HasAddress); in.memory.Trap != nil {
		stopped, _, _ = strings.Cut("the module trapped: "+in.memory.Trap.Error(), "\n")
	}
	all, err := l.takeCounts(image)
	for _, counts := range all {
		l.noteRaw(order, w.raw.Read(&profraw.Input{File: bytes.NewReader(counts.Profile), Size: int64(len(counts.Profile)), Path: in.path, Order: order, Weight: in.weight}))
	}
	if len(all) > 0 && stopped != "" {
		l.report(diag.Warnf(diag.CountsUnfinished, "lines on the crashing stack may count one too many").In(in.path).
			WithNote("%s, and counts are derived on the assumption that calls return", stopped))
	}
	return err
}

// takeCounts tries every linked binary. It is an error if one that the user named, or every one, is not in the image.
func (l *loader) takeCounts(image *memory.Image) (all []*memory.Counts, err error) {
	var unverified []*memory.Counts
	var reasons, ofNamed []string
	for _, b := range l.binaries {
		if !b.Linked {
			continue
		}
		var counts *memory.Counts
		var absent error
		unread := l.reopen(b, func(file *object.File) { counts, absent = image.Take(file) })
		switch absent = cmp.Or(unread, absent); {
		case absent != nil:
			reasons = append(reasons, fmt.Sprintf("%s: %v", b, absent))
			if slices.ContainsFunc(image.Modules, func(m memory.Module) bool { return b.Named && path.Base(m.Path) == filepath.Base(b.Path) }) {
				ofNamed = append(ofNamed, reasons[len(reasons)-1])
			}
		case !counts.Verified:
			unverified = append(unverified, counts)
		case !slices.ContainsFunc(all, func(other *memory.Counts) bool { return other.At == counts.At }):
			all = append(all, counts)
		}
	}
	switch {
	case len(all) > 0 && len(ofNamed) > 0:
		return all, unusable(image, "some binaries are of another build than the core", ofNamed)
	case len(all) > 0:
		return all, nil
	case len(unverified) == 1:
		return unverified, nil
	case len(unverified) > 1:
		return nil, diag.Errorf(diag.MemoryUnusable, "the image has no records, so it could belong to any of %d binaries", len(unverified)).WithFix("name only the one that ran")
	}
	return nil, unusable(image, "no binary among the inputs has its counters there", reasons)
}

func unusable(image *memory.Image, message string, reasons []string) error {
	d := diag.Errorf(diag.MemoryUnusable, "%s", message).WithItems(reasons).WithFix("add the very binaries that ran")
	if len(image.Modules) > 0 {
		d.WithNote("the core is of %s, with build ID %x", image.Modules[0].Path, image.Modules[0].BuildID)
	}
	return d
}
