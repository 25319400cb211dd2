package debuginfo

import (
	"encoding/binary"

	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/profile"
)

// CallProbe is a place where instrumented code records the target of an indirect call. The compiler gives it the
// position of that call. A site has many probes if its function was inlined or its loop unrolled.
type CallProbe struct {
	profile.SiteID
	// Symbol is the function that holds the code.
	Symbol string
	// Frames is not empty, and starts with the innermost.
	Frames []Frame
}

// CallProbes finds the probes of the wanted sites in a linked ELF file for x86-64. Any other file gives none.
//
// No table ties a site to an address. But a probe is a call of the runtime whose second argument is the address of
// the caller's profile record and whose third is the number of the site, and both are constants in the code.
func CallProbes(file *object.File, debug *object.Debug, wanted map[profile.SiteID]bool) (probes []CallProbe) {
	if file.Format != object.ELF || file.Arch != "x86_64" || !file.Linked {
		return nil
	}
	records := findRecords(file, wanted)
	index := NewIndex(debug)
	for _, f := range functionsOf(file) {
		if !records.mayBeUsedBy(f) {
			continue
		}
		for _, call := range constantCalls(f.Data, f.Address) {
			site, isRecord := records.byAddress[call.second]
			site.Site = int(call.third)
			if !isRecord || !wanted[site] {
				continue
			}
			if frames := index.framesOrLine(call.address); len(frames) > 0 {
				probes = append(probes, CallProbe{SiteID: site, Symbol: f.Name, Frames: frames})
			}
		}
	}
	return probes
}

// recordTable has the first site of some functions, by the address of their profile records.
type recordTable struct {
	byAddress map[uint64]profile.SiteID
	// All those addresses are from lowest to highest.
	lowest, highest uint64
}

// findRecords looks for the two hashes that start a record in every release, whatever its size.
func findRecords(file *object.File, wanted map[profile.SiteID]bool) *recordTable {
	const word = 8
	callers := map[profile.SiteID]bool{}
	for site := range wanted {
		site.Site = 0
		callers[site] = true
	}
	table := &recordTable{byAddress: map[uint64]profile.SiteID{}, lowest: 1<<64 - 1}
	for _, section := range file.Sections[object.Records] {
		for at := 0; at+2*word <= len(section.Data); at += word {
			site := profile.SiteID{
				Function: binary.LittleEndian.Uint64(section.Data[at:]),
				Hash:     binary.LittleEndian.Uint64(section.Data[at+word:]),
			}
			if callers[site] {
				address := section.Address + uint64(at)
				table.byAddress[address] = site
				table.lowest = min(table.lowest, address)
				table.highest = max(table.highest, address)
			}
		}
	}
	return table
}

// mayBeUsedBy reports whether any four bytes of a function refer to a record, directly or relative to their end.
// It spares most functions the decoding.
func (t *recordTable) mayBeUsedBy(function object.Section) bool {
	for end := 4; end <= len(function.Data); end++ {
		operand := binary.LittleEndian.Uint32(function.Data[end-4:])
		if t.has(uint64(operand)) || t.has(function.Address+uint64(end)+uint64(int32(operand))) {
			return true
		}
	}
	return false
}

func (t *recordTable) has(address uint64) bool {
	if address < t.lowest || address > t.highest {
		return false
	}
	_, found := t.byAddress[address]
	return found
}

// functionsOf cuts the code of a file at its symbols. The pieces borrow the file's bytes.
func functionsOf(file *object.File) (functions []object.Section) {
	symbols := file.Symbols()
	for _, segment := range file.ExecutableCode() {
		for i, symbol := range symbols {
			start := symbol.Address - segment.Address
			end := segment.Size
			if i+1 < len(symbols) {
				end = min(end, symbols[i+1].Address-segment.Address)
			}
			if start < end {
				// Of several names for one function, only the last gets here; At gives the shortest.
				name, _ := symbols.At(symbol.Address)
				code := segment.Data[start:end]
				functions = append(functions, object.Section{Name: name, Data: code, Address: symbol.Address})
			}
		}
	}
	return functions
}
