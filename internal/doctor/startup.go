package doctor

import (
	"fmt"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
)

// A vendor's linker script does not know the profile sections, so the linker puts them after .data. lld then
// loads them straight into RAM. GNU ld stores them in flash, but beyond what the startup code copies from there.

// dataMarkers names the symbols by which some startup code copies .data: from its load address to between start and end.
type dataMarkers struct{ load, start, end string }

var knownMarkers = []dataMarkers{
	{load: "_sidata", start: "_sdata", end: "_edata"},                     // STM32
	{load: "__sidata", start: "__sdata", end: "__edata"},                  // Rust's cortex-m-rt
	{load: "__etext", start: "__data_start__", end: "__data_end__"},       // CMSIS
	{load: "_etext", start: "_srelocate", end: "_erelocate"},              // Atmel
	{load: "_data_loadaddr", start: "_data", end: "_edata"},               // libopencm3
	{load: "__data_load_start", start: "__data_start", end: "__data_end"}, // avr-libc
}

// dataCopy is what startup code copies: the bytes at load, to between start and end.
type dataCopy struct {
	load, start, end uint64
	// endName is the symbol for end. It is "" if the startup code is not a known one, and may copy more.
	endName string
}

// findDataCopy finds none in a program that an operating system or a debugger loads where it runs.
func findDataCopy(file *object.File) (data dataCopy, found bool) {
	markers := file.Markers()
	_, hasTable := markers["__copy_table_start__"]
	for _, names := range knownMarkers {
		from, hasLoad := markers[names.load]
		start, hasStart := markers[names.start]
		end, hasEnd := markers[names.end]
		if hasLoad && hasStart && hasEnd && from != start && !hasTable {
			return dataCopy{load: from, start: start, end: end, endName: names.end}, true
		}
	}
	copied := file.CopiedSegments()
	if len(copied) == 0 {
		return dataCopy{}, false
	}
	last := copied[len(copied)-1]
	return dataCopy{load: last.LoadAddress, start: last.Address, end: last.Address + last.Stored}, true
}

// isInRAM guesses by which of the two memories an address is near.
func (c dataCopy) isInRAM(address uint64) bool {
	const largestRAM = 16 << 20
	distance := func(other uint64) uint64 { return max(address, other) - min(address, other) }
	return distance(c.start) < min(distance(c.load), largestRAM)
}

// fault says why a section that is stored at loadAddress lacks its first values after a reset, or returns "".
func (c dataCopy) fault(section object.Section, loadAddress uint64, isWritten bool) string {
	switch {
	case loadAddress == section.Address && (isWritten || c.isInRAM(section.Address)):
		return fmt.Sprintf("its load address, %#x, is in RAM", loadAddress)
	case loadAddress == section.Address || c.endName == "":
		return ""
	case section.Address < c.start || section.Address+section.Size > c.end:
		return fmt.Sprintf("it is at %#x, and the startup code seems to copy only from %#x to %s, %#x",
			section.Address, c.start, c.endName, c.end)
	case loadAddress-c.load != section.Address-c.start:
		return "its distance from .data is not the same in flash as in RAM"
	}
	return ""
}

// checkStartup warns of a firmware whose profile sections hold whatever the RAM did at power-on.
func checkStartup(b *load.Binary) diag.List {
	if b.Format != object.ELF || !b.Linked || b.DebugOnly {
		return nil
	}
	var faults []string
	if err := b.Reopen(func(file *object.File) { faults = startupFaults(file) }); err != nil {
		return diag.List{diag.From(err, diag.InputUnreadable).In(b.Path)}
	}
	if len(faults) == 0 {
		return nil
	}
	return diag.List{diag.Warnf(diag.SectionUninitialised,
		"profile sections are not initialised when the device starts from flash, so its counts may be garbage").
		InMember(b.Path, b.Member).
		WithItems(faults).
		WithFix("in the linker script, write `.data : ALIGN(8)` and end it with `. = ALIGN(8);`; after it add " +
			"`__llvm_prf_cnts : { *(__llvm_prf_cnts) } >RAM AT>FLASH` and the same for __llvm_prf_bits, " +
			"and only then set the symbol where the copying of .data ends; " +
			"put __llvm_prf_data and __llvm_prf_names >FLASH")}
}

func startupFaults(file *object.File) (faults []string) {
	data, found := findDataCopy(file)
	if !found {
		return nil
	}
	for _, content := range []object.Content{object.Counters, object.Bitmap, object.Records, object.Names} {
		isWritten := content == object.Counters || content == object.Bitmap
		for _, section := range file.Sections[content] {
			// A section without bytes is cleared like .bss, by code that cannot be seen from here.
			loadAddress, isStored := file.LoadAddress(section.Address)
			if !isStored || len(section.Data) == 0 {
				continue
			}
			if fault := data.fault(section, loadAddress, isWritten); fault != "" {
				faults = append(faults, section.Name+": "+fault)
			}
		}
	}
	return faults
}
