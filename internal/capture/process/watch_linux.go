package process

import (
	"encoding/binary"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/wire"
)

// watch asks who each process is as it creates the folder for its profiles, which has a name that starts with its ID.
// If the folder cannot be watched, the profiles are as good, and only their writers are unknown.
func watch(folder string) (stop func() map[int]Process) {
	seen := map[int]Process{}
	descriptor, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	if err != nil {
		return func() map[int]Process { return seen }
	}
	_, _ = syscall.InotifyAddWatch(descriptor, folder, syscall.IN_CREATE)
	events := os.NewFile(uintptr(descriptor), "inotify")
	var reading sync.WaitGroup
	reading.Go(func() {
		readCreations(events, func(name string) {
			digits, _, _ := strings.Cut(name, "-")
			if id, err := strconv.Atoi(digits); err == nil {
				seen[id] = describe(id)
			}
		})
	})
	return func() map[int]Process {
		events.Close()
		reading.Wait()
		return seen
	}
}

// readCreations calls created with the name in each event, until the file is closed. An event is:
//
//	u32 watch | u32 mask | u32 cookie | u32 size of name | name
func readCreations(events *os.File, created func(name string)) {
	buffer := make([]byte, 64<<10)
	for {
		size, err := events.Read(buffer)
		if err != nil {
			return
		}
		for rest := buffer[:size]; len(rest) > 0; {
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			created(string(wire.CString(rest[:end], syscall.SizeofInotifyEvent)))
			rest = rest[end:]
		}
	}
}

// describe says what a process is running. One that has already ended gives only its ID.
func describe(id int) Process {
	read := func(name string) string {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, name))
		return string(data)
	}
	p := Process{ID: id}
	p.CommandLine = strings.ReplaceAll(strings.TrimRight(read("cmdline"), "\x00"), "\x00", " ")
	if p.CommandLine == "" {
		p.CommandLine = strings.TrimSpace(read("comm"))
	}
	for _, line := range fileio.Lines(read("maps")) {
		if at := strings.IndexByte(line, '/'); at >= 0 && strings.Contains(line[:at], " r-xp ") {
			p.Binaries = append(p.Binaries, line[at:])
		}
	}
	return p
}
