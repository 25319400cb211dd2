package process

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/wire"
)

// profilePattern has no %m, under which a process that dies would leave no trace.
const profilePattern = "%p.profraw"

// watch asks who each process is as it creates its profile. It renames finished profiles,
// which a later process with the same ID would otherwise empty.
func watch(folder string) (stop func() map[string]Process) {
	seen := map[string]Process{}
	descriptor, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	if err != nil {
		return func() map[string]Process { return seen }
	}
	syscall.InotifyAddWatch(descriptor, folder, syscall.IN_CREATE|syscall.IN_CLOSE_WRITE)
	events := os.NewFile(uintptr(descriptor), "inotify")
	var watcher sync.WaitGroup
	watcher.Go(func() {
		buffer, finished := make([]byte, 64<<10), 0
		for size, err := events.Read(buffer); err == nil; size, err = events.Read(buffer) {
			for rest := buffer[:size]; len(rest) > 0; {
				mask, end := binary.NativeEndian.Uint32(rest[4:]), syscall.SizeofInotifyEvent+binary.NativeEndian.Uint32(rest[12:])
				name := string(wire.CString(rest[:end], syscall.SizeofInotifyEvent))
				path := filepath.Join(folder, name)
				rest = rest[end:]
				if id, err := strconv.Atoi(strings.TrimSuffix(name, ".profraw")); err != nil {
					continue
				} else if mask&syscall.IN_CREATE != 0 {
					seen[path] = describe(id, seen[path])
				} else if info, err := os.Stat(path); err == nil && info.Size() > 0 {
					finished++
					os.Rename(path, filepath.Join(folder, fmt.Sprintf("%d-%d.profraw", id, finished)))
				}
			}
		}
	})
	return func() map[string]Process {
		events.Close()
		watcher.Wait()
		return seen
	}
}

// describe adds to what is known. A process that has already ended gives nothing.
func describe(id int, p Process) Process {
	if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", id)); len(line) > 0 {
		p.CommandLine = strings.ReplaceAll(strings.TrimRight(string(line), "\x00"), "\x00", " ")
	} else if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", id)); p.CommandLine == "" {
		p.CommandLine = strings.TrimSpace(string(name))
	}
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", id))
	for _, line := range fileio.Lines(string(mappings)) {
		if at := strings.IndexByte(line, '/'); at >= 0 && strings.Contains(line[:at], " r-xp ") {
			p.Binaries = append(p.Binaries, line[at:])
		}
	}
	p.ID = id
	return p
}
