package memory

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/profcov/profcov/internal/format/profraw"
	"github.com/profcov/profcov/internal/object"
)

// ErrOtherBinary says that a file is not the one that a process has loaded.
var ErrOtherBinary = errors.New("its records are not those in the process")

// Take returns the present counts of one of the process's binaries, given its file or a copy of that.
func (p *Process) Take(loaded Loaded, file *object.File, shapeOf ShapeOf) (*Counts, error) {
	s, err := snapshotOf(file)
	if err != nil {
		return nil, err
	}
	var counts *Counts
	unopened := p.withMemory(func(space addressSpace) { counts, err = space.takeLive(file, s, loaded.shift, shapeOf) })
	if err := cmp.Or(unopened, err); err != nil {
		return nil, err
	}
	if counts.Mapped != nil {
		counts.Mapped = p.withInfo(*counts.Mapped)
	}
	return counts, nil
}

func (p *Process) withInfo(m Mapping) *Mapping {
	for _, path := range p.pathsTo(&m) {
		if info, err := os.Stat(path); err == nil {
			m.Info = info
			break
		}
	}
	return &m
}

// SharedAs is the same for the counts of any processes that count into one place. It is "" if they are a process's own.
func (c *Counts) SharedAs() string {
	if c.Mapped == nil || c.Mapped.inode == "" {
		return ""
	}
	return fmt.Sprint(c.Mapped.inode, " ", c.Mapped.offset+c.At-c.Mapped.Start)
}

var errGone = errors.New("its counters cannot be read; the process may have ended, or unloaded it")

func (a addressSpace) takeLive(file *object.File, s *profraw.Snapshot, shift uint64, shapeOf ShapeOf) (*Counts, error) {
	at, err := a.place(file, s, shift)
	if err != nil {
		return nil, err
	}
	// The bitmap comes first, so that no test vector is newer than the counts of its branches.
	bitmap := a.read(at.bitmap, s.Bitmap.Size())
	counters := a.readSteady(s, at.counters, shapeOf)
	if bitmap == nil || counters == nil {
		return nil, errGone
	}
	// The records come last, so that they also show that the binary was still loaded.
	records := &Image{}
	for _, section := range file.Sections[object.Records] {
		data := a.read(section.Address+shift, uint64(len(section.Data)))
		if data == nil {
			return nil, errGone
		}
		records.pieces = append(records.pieces, object.Section{Data: data, Address: section.Address + shift})
	}
	if records.compare(s, shift) == different {
		return nil, ErrOtherBinary
	}
	return &Counts{Profile: s.Encode(counters, bitmap), At: at.counters, Verified: true, Mapped: at.profile}, nil
}
