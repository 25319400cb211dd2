package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
)

const keepSections = "link with -fuse-ld=lld, or without -Wl,--gc-sections (rustc: -Clink-dead-code)"

// linkOrder lays out the counters of COFF objects as a linker does: in order, and each inline function once.
type linkOrder struct {
	h       *profraw.Header
	records []profraw.Record
	end     uint64
	seen    map[[2]uint64]bool
	probes  []probe
}

// probe is code that the image must have if an object's counters are where they are thought to be.
type probe struct {
	object *Binary
	code   object.Code
	offset uint64
}

// attribute finds the owners of counters whose records GNU ld has collected.
func (l *loader) attribute(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	order := linkOrder{h: h, end: h.CounterLead(), seen: map[[2]uint64]bool{}}
	evidence, err := l.followLinkOrder(&order)
	if err != nil {
		return nil, diag.Errorf(diag.RecordsCollected, "the profile has counters, but the linker's garbage collection removed the records that say whose they are").
			Lost().WithNote("%v", err).WithFix(keepSections)
	}
	return order.records, diag.Warnf(diag.RecordsCollected, "the linker's garbage collection removed all records; those of the object files stand in").
		WithNote("recovered the counts of %s, whose counters add up to exactly those of the profile", diag.Count(len(order.records), "function")).
		WithNote("%s", evidence).WithFix(keepSections)
}

func (l *loader) followLinkOrder(order *linkOrder) (evidence string, err error) {
	h := order.h
	var images []*Binary
	for _, b := range l.binaries {
		switch {
		case b.Format == object.PE && b.Sizes[object.Counters]-uint64(h.CounterBytes())+7 < 24 && b.namesKey == 0:
			images = append(images, b)
		case b.Format == object.COFF && b.Named:
			if err := errors.Join(l.reopen(b, func(file *object.File) { err = order.add(b, file) }), err); err != nil {
				return "", err
			}
		}
	}
	if len(order.records) == 0 {
		return "", errors.New("to recover the counts, name the program and then each of its instrumented object files, in link order")
	}
	size := uint64(h.CounterSize())
	if have, want := (order.end-h.CounterLead())/size, (uint64(h.CounterBytes())-h.CounterLead())/size; have != want ||
		slices.ContainsFunc(order.records, func(r profraw.Record) bool { return !h.Fits(&r) }) {
		return "", fmt.Errorf("the object files have %d counters and the profile has %d: one is missing or extra, or the linker removed unused functions too", have, want)
	}
	evidence = "the order of the object files is taken on trust; add the program to have it checked"
	for _, image := range images {
		if len(order.probes) == 0 {
			break
		}
		if err = errors.Join(l.reopen(image, func(file *object.File) { err = order.check(image, file) }), err); err == nil {
			return fmt.Sprintf("the code of %s confirms their order", image), nil
		}
	}
	return evidence, err
}

func (o *linkOrder) add(b *Binary, file *object.File) error {
	counters, records := file.Sections[object.Counters], file.Sections[object.Records]
	mismatch := fmt.Errorf("the records of %s do not fit its counters; it may come from another compiler than the profile", b)
	if len(counters) != len(records) {
		return mismatch
	}
	starts := map[int]uint64{}
	for i := range counters {
		own, end := o.h.ObjectRecords(records[i].Data, o.end)
		if end-o.end != counters[i].Size {
			return mismatch
		}
		if len(own) == 1 {
			key := [2]uint64{own[0].NameHash, own[0].Hash}
			if o.seen[key] {
				continue
			}
			o.seen[key] = true
		}
		starts[i], o.records, o.end = o.end, append(o.records, own...), end
	}
	for _, code := range file.CountingCode() {
		if start, kept := starts[code.Section]; kept {
			o.probes = append(o.probes, probe{b, code, start + code.Offset})
			break
		}
	}
	return nil
}

func (o *linkOrder) check(image *Binary, file *object.File) error {
	index, sentinel := file.IndexCode(), file.Start(object.Counters)-file.Sections[object.Counters][0].Address
	for _, p := range o.probes {
		if !index.Has(&p.code, sentinel+p.offset) {
			return fmt.Errorf("%s does not have the counters of %s at that place: name the object files that it was linked from, in link order", image, p.object)
		}
	}
	return nil
}
