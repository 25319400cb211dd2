package load

import (
	"errors"
	"fmt"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
)

// With --gc-sections, GNU ld for MinGW keeps the counters and collects all their records. The object
// files still have the records, and the linker lays counters out in link order, so they can be put back.

const keepSections = "link with -fuse-ld=lld, and without -Wl,--gc-sections (rustc: -Clink-dead-code)"

// counterBlock is one section of counters in a COFF object. Its records count from its own start.
type counterBlock struct {
	records []profraw.Record
	size    uint64
	// code is all that updates these counters first.
	code []object.Code
}

// blockTest reports whether the linked program has a block at an offset of its counters.
type blockTest func(block *counterBlock, offset uint64) bool

// recoverCollected returns records for the counters of a profile, and always a diagnostic.
func recoverCollected(h *profraw.Header, binaries []*Binary) ([]profraw.Record, *diag.Diagnostic) {
	records, evidence, err := followLinkOrder(h, binaries)
	if err != nil {
		return nil, diag.Errorf(diag.RecordsCollected,
			"the profile has counters, but the linker's garbage collection removed the records that say whose they are").
			Lost().WithNote("%v", err).WithFix(keepSections)
	}
	return records, diag.Warnf(diag.RecordsCollected,
		"the linker's garbage collection removed all records; those of the object files stand in").
		WithNote("recovered the counts of %s, whose counters add up to exactly those of the profile",
			diag.Count(len(records), "function")).
		WithNote("%s", evidence).WithFix(keepSections)
}

// followLinkOrder lays out the named objects, and has the program confirm that if it is among the inputs.
func followLinkOrder(h *profraw.Header, binaries []*Binary) (records []profraw.Record, evidence string, err error) {
	var programs []*Binary
	var blocks []counterBlock
	for _, b := range binaries {
		switch {
		case mayHaveWritten(b, h):
			programs = append(programs, b)
		case b.Format == object.COFF && b.Named:
			own, err := readBlocks(b, h)
			if err != nil {
				return nil, "", err
			}
			blocks = append(blocks, own...)
		}
	}
	if len(blocks) == 0 {
		return nil, "", errors.New(
			"to recover the counts, name the program and then each of its instrumented object files, in link order")
	}
	if len(programs) == 0 {
		records, err = layOutBlocks(h, blocks, func(*counterBlock, uint64) bool { return true })
		return records, "the order of the object files is taken on trust; add the program to have it checked", err
	}
	for _, program := range programs {
		var misfit error
		unread := program.Reopen(func(file *object.File) {
			records, misfit = layOutBlocks(h, blocks, blockTestOf(file))
		})
		err = errors.Join(unread, misfit)
		if err == nil {
			return records, fmt.Sprintf("the code of %s confirms their order", program), nil
		}
	}
	return nil, "", err
}

// mayHaveWritten reports a program without names that has as many counters as a profile.
func mayHaveWritten(b *Binary, h *profraw.Header) bool {
	return b.Format == object.PE && b.NamesKey == 0 && b.hasAsManyCounters(h)
}

// hasAsManyCounters reports whether a linked binary's section of counters has the size of a profile's.
func (b *Binary) hasAsManyCounters(h *profraw.Header) bool {
	inProgram, inProfile := b.Sizes[object.Counters], uint64(h.CounterBytes())
	if b.Format != object.PE {
		return inProgram == inProfile
	}
	// The program's section has two sentinels too, and the profile's is rounded up.
	const sentinels, rounding = 16, 8
	return inProfile <= inProgram+rounding && inProgram <= inProfile+sentinels
}

func readBlocks(b *Binary, h *profraw.Header) ([]counterBlock, error) {
	var blocks []counterBlock
	fits := true
	err := b.Reopen(func(file *object.File) {
		records := file.Sections[object.Records]
		for i, counters := range file.Sections[object.Counters] {
			var block counterBlock
			if i < len(records) {
				block.records, block.size = objectRecords(h, records[i].Data, counters.Size)
			}
			fits = fits && block.size == counters.Size
			blocks = append(blocks, block)
		}
		for _, code := range file.CountingCode() {
			blocks[code.Section].code = append(blocks[code.Section].code, code)
		}
	})
	if !fits {
		return nil, fmt.Errorf(
			"the records of %s do not fit its counters; it may come from another compiler than the profile", b)
	}
	return blocks, err
}

// objectRecords decodes the records of an object in the version under which they account for its counters.
// That may not be the profile's: with no record left to go by, the portable runtime has to guess the version.
func objectRecords(h *profraw.Header, section []byte, counterBytes uint64) ([]profraw.Record, uint64) {
	const oldestPortable = 8
	records, size := h.ObjectRecords(section, h.Version)
	for version := oldestPortable; size != counterBytes && version <= profraw.NewestVersion; version++ {
		records, size = h.ObjectRecords(section, version)
	}
	return records, size
}

// blockTestOf looks in a program for the code that updates a block's counters.
func blockTestOf(program *object.File) blockTest {
	index := program.IndexCode()
	sentinel := program.Start(object.Counters) - program.Sections[object.Counters][0].Address
	return func(block *counterBlock, offset uint64) bool {
		isThere := func(code object.Code) bool { return index.Has(&code, sentinel+offset+code.Offset) }
		return len(block.code) == 0 || slices.ContainsFunc(block.code, isThere)
	}
}

// layOutBlocks does as a linker does: in order, each inline function once, and nothing that it collected.
func layOutBlocks(h *profraw.Header, blocks []counterBlock, isAt blockTest) ([]profraw.Record, error) {
	type function struct{ nameHash, hash uint64 }
	var records []profraw.Record
	seen := map[function]bool{}
	end := h.CounterLead()
	for i := range blocks {
		block := &blocks[i]
		if len(block.records) == 0 {
			continue
		}
		first := function{nameHash: block.records[0].NameHash, hash: block.records[0].Hash}
		isRepeatedInline := len(block.records) == 1 && seen[first]
		if isRepeatedInline || !isAt(block, end) {
			continue
		}
		for _, record := range block.records {
			record.CountersAt += end
			records = append(records, record)
		}
		seen[first] = true
		end += block.size
	}

	size := uint64(h.CounterSize())
	have := (end - h.CounterLead()) / size
	want := (uint64(h.CounterBytes()) - h.CounterLead()) / size
	if have != want || slices.ContainsFunc(records, func(r profraw.Record) bool { return !h.Fits(&r) }) {
		return nil, fmt.Errorf("the object files, in this order, account for %d counters and the profile has %d: "+
			"name the program and exactly those that it was linked from, in link order", have, want)
	}
	return records, nil
}
