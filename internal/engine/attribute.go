package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
)

const keepSections = "link with -fuse-ld=lld, and without -Wl,--gc-sections if it must be GNU ld (rustc: -Clink-dead-code)"

// counterBlock is one section of counters in a COFF object. Its records count from its own start.
type counterBlock struct {
	records []profraw.Record
	size    uint64
	// code is all that updates these counters first.
	code []object.Code
}

// attribute finds the owners of counters whose records GNU ld has collected.
func (l *loader) attribute(h *profraw.Header) ([]profraw.Record, *diag.Diagnostic) {
	records, evidence, err := l.followLinkOrder(h)
	if err != nil {
		return nil, diag.Errorf(diag.RecordsCollected, "the profile has counters, but the linker's garbage collection removed the records that say whose they are").
			Lost().WithNote("%v", err).WithFix(keepSections)
	}
	return records, diag.Warnf(diag.RecordsCollected, "the linker's garbage collection removed all records; those of the object files stand in").
		WithNote("recovered the counts of %s, whose counters add up to exactly those of the profile", diag.Count(len(records), "function")).
		WithNote("%s", evidence).WithFix(keepSections)
}

func (l *loader) followLinkOrder(h *profraw.Header) (records []profraw.Record, evidence string, err error) {
	// The image's section has the two sentinels too, and the profile's is rounded up.
	const sentinels = 16
	var images []*Binary
	var blocks []counterBlock
	for _, b := range l.binaries {
		switch {
		case b.Format == object.PE && b.namesKey == 0 && b.Sizes[object.Counters]+8-uint64(h.CounterBytes()) <= 8+sentinels:
			images = append(images, b)
		case b.Format == object.COFF && b.Named:
			unread := l.reopen(b, func(file *object.File) { blocks, err = appendBlocks(blocks, h, b, file) })
			if err = errors.Join(unread, err); err != nil {
				return nil, "", err
			}
		}
	}
	if len(blocks) == 0 {
		return nil, "", errors.New("to recover the counts, name the program and then each of its instrumented object files, in link order")
	}
	if len(images) == 0 {
		records, err = layOutBlocks(h, blocks, func(*counterBlock, uint64) bool { return true })
		return records, "the order of the object files is taken on trust; add the program to have it checked", err
	}
	for _, image := range images {
		unread := l.reopen(image, func(file *object.File) { records, err = layOutBlocks(h, blocks, confirmerOf(file)) })
		if err = errors.Join(unread, err); err == nil {
			return records, fmt.Sprintf("the code of %s confirms their order", image), nil
		}
	}
	return nil, "", err
}

func appendBlocks(blocks []counterBlock, h *profraw.Header, b *Binary, file *object.File) ([]counterBlock, error) {
	counters, records, first := file.Sections[object.Counters], file.Sections[object.Records], len(blocks)
	for i := range counters {
		var block counterBlock
		if i < len(records) {
			block.records, block.size = h.ObjectRecords(records[i].Data)
		}
		if block.size != counters[i].Size {
			return nil, fmt.Errorf("the records of %s do not fit its counters; it may come from another compiler than the profile", b)
		}
		blocks = append(blocks, block)
	}
	for _, code := range file.CountingCode() {
		blocks[first+code.Section].code = append(blocks[first+code.Section].code, code)
	}
	return blocks, nil
}

// confirmerOf returns a test of whether an image has a block at an offset of its counters.
func confirmerOf(image *object.File) func(*counterBlock, uint64) bool {
	index, sentinel := image.IndexCode(), image.Start(object.Counters)-image.Sections[object.Counters][0].Address
	return func(block *counterBlock, offset uint64) bool {
		return len(block.code) == 0 || slices.ContainsFunc(block.code, func(code object.Code) bool { return index.Has(&code, sentinel+offset+code.Offset) })
	}
}

// layOutBlocks does as a linker does: in order, each inline function once, and nothing that it collected.
func layOutBlocks(h *profraw.Header, blocks []counterBlock, isAt func(*counterBlock, uint64) bool) (records []profraw.Record, err error) {
	seen, end := map[[2]uint64]bool{}, h.CounterLead()
	for i := range blocks {
		block := &blocks[i]
		if len(block.records) == 0 {
			continue
		}
		key := [2]uint64{block.records[0].NameHash, block.records[0].Hash}
		if len(block.records) == 1 && seen[key] || !isAt(block, end) {
			continue
		}
		for _, record := range block.records {
			record.CountersAt += end
			records = append(records, record)
		}
		seen[key], end = true, end+block.size
	}
	size := uint64(h.CounterSize())
	have, want := (end-h.CounterLead())/size, (uint64(h.CounterBytes())-h.CounterLead())/size
	if have != want || slices.ContainsFunc(records, func(r profraw.Record) bool { return !h.Fits(&r) }) {
		return nil, fmt.Errorf("the object files, in this order, account for %d counters and the profile has %d: name the program and exactly those that it was linked from, in link order", have, want)
	}
	return records, nil
}
