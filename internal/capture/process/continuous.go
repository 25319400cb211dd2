package process

import (
	"bytes"
	"debug/elf"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
)

// Survey says how some ELF binaries take to continuous mode, in which counters live in the profile and outlast a kill.
//
// Only %c in LLVM_PROFILE_FILE turns that mode on, and all processes of a command get the same variable. Under
// %c, a binary that was not built for the mode prints an error and writes no counts. So one such binary rules it out.
type Survey struct {
	// Fit is a binary that was built for continuous mode, and Unfit one that would lose its counts. Either may be "".
	Fit, Unfit string
}

// SurveyBinaries looks at a program and at the binaries that it might start or load, which are
// those in some files and folders. It stops at the first that is unfit, and passes over what it cannot read.
func SurveyBinaries(program string, places []string) Survey {
	var survey Survey
	own := inspect(program)
	survey.add(program, own)
	if own.fitness == fit {
		// Plug-ins tend to lie beside their program.
		places = append(slices.Clip(places), filepath.Dir(program))
	}
	onlyLibraries := own.fitness == fit && !own.startsPrograms
	for _, place := range places {
		if survey.Unfit != "" {
			break
		}
		eachExecutable(place, func(path string) bool {
			if found := inspect(path); found.isLibrary || !onlyLibraries {
				survey.add(path, found)
			}
			return survey.Unfit == ""
		})
	}
	return survey
}

func (s *Survey) add(path string, found traits) {
	switch found.fitness {
	case fit:
		s.Fit = path
	case unfit:
		s.Unfit = path
	}
}

// eachExecutable visits the files at or below a place that may be programs or libraries, until visit returns false.
func eachExecutable(place string, visit func(path string) bool) {
	if target, err := filepath.EvalSymlinks(place); err == nil {
		place = target
	}
	// The function returns no error but the signals to skip.
	_ = filepath.WalkDir(place, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		mayRun := info.Mode()&0o111 != 0 || strings.Contains(entry.Name(), ".so")
		if mayRun && !visit(path) {
			return fs.SkipAll
		}
		return nil
	})
}

// fitness is what %c does to a binary.
type fitness uint8

const (
	indifferent fitness = iota // It has no counters, or a runtime that drops %c, as the portable one does.
	fit
	unfit
)

// traits is what a survey needs to know of one binary.
type traits struct {
	fitness                   fitness
	isLibrary, startsPrograms bool
}

func inspect(path string) (found traits) {
	// What cannot be read cannot be run either.
	_ = fileio.BorrowFile(path, func(data []byte) error {
		file, err := elf.NewFile(bytes.NewReader(data))
		if err != nil || file.Section("__llvm_prf_cnts") == nil {
			return nil
		}
		found.fitness = fitnessOf(file)
		found.isLibrary = file.Type == elf.ET_DYN && file.Section(".interp") == nil
		found.startsPrograms = found.fitness == fit && startsPrograms(file)
		return nil
	})
	return found
}

func fitnessOf(file *elf.File) fitness {
	var constants []byte
	if section := file.Section(".rodata"); section != nil {
		constants, _ = section.Data()
	}
	hasCompilerRT := bytes.Contains(constants, []byte("LLVM Profile Error"))
	if !hasCompilerRT {
		return indifferent
	}
	symbols, _ := file.Symbols()
	addresses := map[string]uint64{}
	for _, symbol := range symbols {
		if strings.HasPrefix(symbol.Name, "__llvm_profile_") {
			addresses[symbol.Name] = symbol.Value
		}
	}
	// Code that was built for the mode defines a bias. Otherwise the name is an alias of the runtime's default.
	definesBias := func(name string) bool {
		fallback, isKnown := addresses[name+"_default"]
		return isKnown && addresses[name] != fallback
	}
	bitmaps := file.Section("__llvm_prf_bits")
	hasBitmaps := bitmaps != nil && bitmaps.Size > 0
	switch {
	case len(addresses) == 0 && bytes.Contains(constants, []byte("%cdefault")):
		// It is stripped, but has the name that -fprofile-continuous gives its profile.
		return fit
	case !definesBias("__llvm_profile_counter_bias"):
		return unfit
	case hasBitmaps && !definesBias("__llvm_profile_bitmap_bias"):
		// clang 18 and 19 move only the counters to the file, so MC/DC would be lost.
		return unfit
	}
	return fit
}

// startsPrograms is false only for a program whose imports show that it starts no other.
func startsPrograms(file *elf.File) bool {
	imports, err := file.ImportedSymbols()
	return err != nil || slices.ContainsFunc(imports, func(symbol elf.ImportedSymbol) bool {
		name := symbol.Name
		return name == "system" || name == "popen" || strings.Contains(name, "exec") || strings.Contains(name, "spawn")
	})
}
