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
	w := &watcher{folder: folder, seen: map[string]Process{}}
	descriptor, err := syscall.InotifyInit1(syscall.IN_CLOEXEC | syscall.IN_NONBLOCK)
	if err != nil {
		return func() map[string]Process { return w.seen }
	}
	syscall.InotifyAddWatch(descriptor, folder, syscall.IN_CREATE|syscall.IN_CLOSE_WRITE)
	events := os.NewFile(uintptr(descriptor), "inotify")
	var reading sync.WaitGroup
	reading.Go(func() { w.readEvents(events) })
	return func() map[string]Process {
		events.Close()
		reading.Wait()
		return w.seen
	}
}

// watcher belongs to the goroutine that reads the events, until that ends.
type watcher struct {
	folder string
	// seen has the process that created each path.
	seen map[string]Process
	// finished counts the renamed profiles, to keep their names apart.
	finished int
}

// readEvents returns when the file is closed. An event is:
//
//	u32 watch | u32 mask | u32 cookie | u32 size of name | name
func (w *watcher) readEvents(events *os.File) {
	buffer := make([]byte, 64<<10)
	for {
		size, err := events.Read(buffer)
		if err != nil {
			return
		}
		for rest := buffer[:size]; len(rest) > 0; {
			mask := binary.NativeEndian.Uint32(rest[4:])
			end := syscall.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
			name := wire.CString(rest[:end], syscall.SizeofInotifyEvent)
			w.handle(string(name), mask)
			rest = rest[end:]
		}
	}
}

// handle takes the news that a file was created, or else that it was closed.
func (w *watcher) handle(name string, mask uint32) {
	id, err := strconv.Atoi(strings.TrimSuffix(name, ".profraw"))
	if err != nil {
		return
	}
	path := filepath.Join(w.folder, name)
	if mask&syscall.IN_CREATE != 0 {
		w.seen[path] = describe(id, w.seen[path])
		return
	}
	// The runtime also closes the empty file that it creates at the start.
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		w.finished++
		os.Rename(path, filepath.Join(w.folder, fmt.Sprintf("%d-%d.profraw", id, w.finished)))
	}
}

// describe adds to what is known of a process. One that has already ended gives nothing.
func describe(id int, p Process) Process {
	read := func(name string) string {
		data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", id, name))
		return string(data)
	}
	p.ID = id
	if line := read("cmdline"); line != "" {
		p.CommandLine = strings.ReplaceAll(strings.TrimRight(line, "\x00"), "\x00", " ")
	} else if p.CommandLine == "" {
		p.CommandLine = strings.TrimSpace(read("comm"))
	}
	for _, line := range fileio.Lines(read("maps")) {
		if at := strings.IndexByte(line, '/'); at >= 0 && strings.Contains(line[:at], " r-xp ") {
			p.Binaries = append(p.Binaries, line[at:])
		}
	}
	return p
}
