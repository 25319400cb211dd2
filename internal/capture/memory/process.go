package memory

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/object"
)

// Process is a running Linux process, as /proc shows it. Nothing here stops it, signals it or writes to it.
// The value holds no open file, and does not change once FindProcess has returned it.
type Process struct {
	// ID is that of the process, even if it was found by one of its threads.
	ID int
	// Binaries are its executable and libraries, as far as they are instrumented.
	Binaries []Loaded

	// folder is that of one of its threads in /proc.
	folder   string
	mappings []Mapping
}

// Loaded is an instrumented binary in a process.
type Loaded struct {
	Module
	// File is a path by which the very file that was loaded can be opened, or "" if there is none.
	File string
}

// deletedMark ends the path of a mapped file that was deleted or replaced.
const deletedMark = " (deleted)"

// FindProcess lists the instrumented binaries of a process. It is an error if there is none.
func FindProcess(id int) (*Process, error) {
	if runtime.GOOS != "linux" {
		return nil, diag.Errorf(diag.Unsupported, "a running process can be read only on Linux").
			WithFix("run the program in continuous mode, with %%c%%m in LLVM_PROFILE_FILE, and pass its profile")
	}
	p := &Process{ID: id}
	if err := p.readMappings(); err != nil {
		return nil, p.explain(err)
	}
	if err := p.withMemory(p.findBinaries); err != nil {
		return nil, err
	}
	if len(p.Binaries) == 0 {
		executable, _ := os.Readlink(p.folder + "/exe")
		return nil, diag.Errorf(diag.ProcessUnreadable, "neither %s nor its libraries have LLVM's counters", executable).
			In(p.String()).
			WithNote("the counters of --coverage cannot be read from a running process").
			WithFix("give the ID of the program itself, not of a shell that started it, and build it with " +
				"-fprofile-instr-generate -fcoverage-mapping (clang) or -Cinstrument-coverage (rustc)")
	}
	return p, nil
}

// String names the process in messages.
func (p *Process) String() string { return fmt.Sprintf("process %d", p.ID) }

// explain says what to do about a failure to read from /proc.
func (p *Process) explain(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return diag.Errorf(diag.ProcessUnreadable, "the system does not permit reading its memory").In(p.String()).
			WithNote("reading needs the same rights as a debugger, though the process is not stopped").
			WithFix("run profcov as root or with CAP_SYS_PTRACE (docker: --cap-add SYS_PTRACE); " +
				"the process's own user may read it if the sysctl kernel.yama.ptrace_scope is 0")
	}
	return diag.Errorf(diag.ProcessUnreadable, "there is no such process, or it has ended").In(p.String()).
		WithNote("%v", err).
		WithFix("give the ID that ps shows where profcov runs; inside a container, a process has another")
}

// readMappings tries each thread, since the first has no memory once it has called pthread_exit.
func (p *Process) readMappings() error {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ID))
	if err != nil {
		return err
	}
	_, group, _ := strings.Cut(string(status), "\nTgid:")
	if _, err := fmt.Sscan(group, &p.ID); err != nil {
		return err
	}
	threads, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", p.ID))
	if err != nil {
		return err
	}
	// The first thread comes first, because the others may end at any time.
	names := []string{strconv.Itoa(p.ID)}
	for _, thread := range threads {
		names = append(names, thread.Name())
	}
	for _, name := range names {
		p.folder = "/proc/" + name
		maps, err := os.ReadFile(p.folder + "/maps")
		if errors.Is(err, fs.ErrPermission) {
			return err
		}
		if len(maps) > 0 {
			p.mappings = parseMappings(string(maps))
			return nil
		}
	}
	return errors.New("it has no memory")
}

// parseMappings keeps the lines of /proc/ID/maps that have a file. A line is:
//
//	start-end access offset device inode path
func parseMappings(maps string) (mappings []Mapping) {
	for line := range strings.Lines(maps) {
		fields, path, hasFile := strings.Cut(strings.TrimSuffix(line, "\n"), "/")
		var m Mapping
		var device, inode string
		_, err := fmt.Sscanf(fields, "%x-%x %s %x %s %s", &m.Start, &m.End, &m.access, &m.offset, &device, &inode)
		if hasFile && err == nil && inode != "0" {
			m.Path = "/" + path
			m.inode = device + " " + inode
			mappings = append(mappings, m)
		}
	}
	return mappings
}

// isDevice reports memory that is best left alone, since reading it may have effects.
func (m *Mapping) isDevice() bool {
	return strings.HasPrefix(m.Path, "/sys/") ||
		strings.HasPrefix(m.Path, "/dev/") && !strings.HasPrefix(m.Path, "/dev/shm/")
}

// withMemory lends out the memory of the process.
func (p *Process) withMemory(use func(addressSpace)) error {
	memory, err := os.Open(p.folder + "/mem")
	if err != nil {
		return p.explain(err)
	}
	defer memory.Close()
	read := func(address, size uint64) []byte {
		data := make([]byte, size)
		if _, err := memory.ReadAt(data, int64(address)); err != nil {
			return nil
		}
		return data
	}
	use(addressSpace{read: read, mappings: p.mappings})
	return nil
}

// findBinaries fills p.Binaries from the ELF files that are mapped to be run.
func (p *Process) findBinaries(space addressSpace) {
	const pageSize = 4096
	var lastEnd uint64 // The first page of a small binary is mapped once for each segment.
	for i := range p.mappings {
		first := &p.mappings[i]
		if first.offset != 0 || first.Start < lastEnd || !strings.HasSuffix(first.access, "p") || first.isDevice() {
			continue
		}
		head := space.read(first.Start, pageSize)
		module, isModule := moduleAt(object.Section{Data: head, Address: first.Start})
		if !isModule {
			continue
		}
		end := module.shift + loadedEnd(head)
		own := slices.DeleteFunc(slices.Clone(p.mappings[i:]), func(m Mapping) bool {
			return m.inode != first.inode || m.Start >= end
		})
		if !slices.ContainsFunc(own, func(m Mapping) bool { return strings.Contains(m.access, "x") }) {
			continue // A program that prints a backtrace maps binaries as plain data.
		}
		lastEnd = end
		module.Path = first.Path
		file, isInstrumented := p.findFile(first, module.BuildID, head)
		if isInstrumented || file == "" && hasRuntime(space, own) {
			p.Binaries = append(p.Binaries, Loaded{Module: module, File: file})
		}
	}
}

// loadedEnd returns the address, as linked, where the last loaded bytes of an ELF file end.
func loadedEnd(head []byte) (end uint64) {
	segments, _, _ := object.Segments(head)
	for _, s := range segments {
		if s.Kind == elf.PT_LOAD {
			end = max(end, s.Address+s.Stored)
		}
	}
	return end
}

// pathsTo lists the ways to a mapped file. Those in /proc reach a file that is deleted or
// in another mount namespace, but the first is only for root, and the second only for the executable.
func (p *Process) pathsTo(m *Mapping) []string {
	paths := []string{fmt.Sprintf("%s/map_files/%x-%x", p.folder, m.Start, m.End)}
	if executable, _ := os.Readlink(p.folder + "/exe"); executable == m.Path {
		paths = append(paths, p.folder+"/exe")
	}
	return append(paths, p.folder+"/root"+m.Path, m.Path)
}

// findFile returns the first path to a file that starts as the mapping does, or "".
func (p *Process) findFile(m *Mapping, buildID string, head []byte) (path string, isInstrumented bool) {
	paths := p.pathsTo(m)
	if formerPath, isDeleted := strings.CutSuffix(m.Path, deletedMark); isDeleted && buildID != "" {
		paths = append(paths, p.folder+"/root"+formerPath) // The same build may have been installed again.
	}
	for _, path := range paths {
		isSame := false
		err := fileio.BorrowFile(path, func(data []byte) error {
			isSame = len(data) > 0 && bytes.HasPrefix(head, data[:min(len(data), len(head))])
			object.Parse(data, noMembers, func(file *object.File) { isInstrumented = file.Has(object.Counters) })
			return nil
		})
		if err == nil && isSame {
			return path, isInstrumented
		}
	}
	return "", false
}

func noMembers(string, func([]byte)) error { return errors.ErrUnsupported }

// hasRuntime tells an instrumented binary whose file is out of reach, by a string of the profile runtime.
func hasRuntime(space addressSpace, mappings []Mapping) bool {
	mark := []byte("LLVM_PROFILE_FILE")
	for _, m := range mappings {
		for at := m.Start; at < m.End; at += chunkSize {
			if bytes.Contains(space.read(at, min(chunkSize+uint64(len(mark)), m.End-at)), mark) {
				return true
			}
		}
	}
	return false
}
