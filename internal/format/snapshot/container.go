package snapshot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"hash/maphash"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/wire"
)

// A file is the magic number, the version, the sections in the order below, and a checksum of all before it.
const (
	magic = "\x89profcov"
	// Version is the one that is written, and the newest that can be read.
	Version      = 1
	checksumSize = 4
	// maxSection limits a section once it is inflated.
	maxSection = 1 << 30
)

// section numbers the parts of a file. Each is compressed by itself, so a reader can skip what it has seen before.
type section int

const (
	headerSection section = iota
	codeSection
	namesSection
	runsSection
	flatsSection
	sourcesSection
	testsSection
	sectionCount
)

func (s section) String() string {
	return [...]string{"header", "code", "names", "runs", "flats", "sources", "tests"}[s]
}

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	keySeed    = maphash.MakeSeed()

	// The options are constants, so neither constructor can fail.
	deflater = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderCRC(false))
		return encoder
	})
	inflater = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxSection))
		return decoder
	})
)

// Sniff reports the start of a snapshot, even of one that is cut within its magic number.
func Sniff(head []byte) bool {
	return len(head) > 0 && bytes.HasPrefix([]byte(magic), head[:min(len(head), len(magic))])
}

// pack returns the file that has some sections.
func pack(sections *[sectionCount][]byte) ([]byte, error) {
	file := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	for at, plain := range sections {
		if len(plain) > maxSection {
			return nil, diag.Errorf(diag.OutputUnwritable, "the snapshot's %s are past the limit of 1 GiB", section(at)).
				WithFix("save a snapshot for each part of the project")
		}
		file = appendBytes(file, deflater().EncodeAll(plain, nil))
	}
	return binary.LittleEndian.AppendUint32(file, crc32.Checksum(file, castagnoli)), nil
}

// Reader decodes the parts of a file on demand. It refers to the file's bytes, but nothing that it returns does.
// Its methods may run at the same time.
type Reader struct {
	packed [sectionCount][]byte
}

// Open checks that a file is whole, and of a known version.
func Open(data []byte) (*Reader, error) {
	if len(data) > 0 && !Sniff(data) {
		return nil, Damaged("it does not start as a snapshot does")
	}
	c := wire.New(data, wire.Little, diag.SnapshotDamaged)
	c.Bytes("magic number", uint64(len(magic)))
	version := c.U32()
	if version > Version {
		return nil, diag.Errorf(diag.SnapshotNewer, "the snapshot has version %d, and this profcov reads up to %d",
			version, Version).WithFix("update profcov")
	}
	r := new(Reader)
	for at := range r.packed {
		r.packed[at] = readBytes(c, "section")
	}
	checked := c.Offset()
	checksum := c.U32()
	switch {
	case !c.OK():
		return nil, Damaged("it is cut short, after %s", diag.Count(len(data), "byte"))
	case version == 0 || checksum != crc32.Checksum(data[:checked], castagnoli):
		return nil, Damaged("its checksum is wrong")
	case c.Remaining() > 0:
		return nil, Damaged("%s follow its end", diag.Count(c.Remaining(), "byte")).
			WithNote("snapshots cannot be joined with cat; give each as a PATH")
	}
	return r, nil
}

// Damaged is the error for a snapshot that cannot be used, with the reason.
func Damaged(format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(diag.SnapshotDamaged, "the snapshot is damaged: "+format, args...).
		WithFix("copy it again, as a binary file, or save it again")
}

// CodeKey is equal for files with the same functions, as the shards of one build have. It holds within one process.
func (r *Reader) CodeKey() uint64 { return maphash.Bytes(keySeed, r.packed[codeSection]) }

// SourcesKey is the same for their sources.
func (r *Reader) SourcesKey() uint64 { return maphash.Bytes(keySeed, r.packed[sourcesSection]) }

// decode gives read a cursor on an inflated section, which it must use up.
func (r *Reader) decode(s section, read func(c *wire.Cursor)) error {
	plain, err := inflater().DecodeAll(r.packed[s], nil)
	if err != nil {
		return Damaged("its %s cannot be inflated: %v", s, err)
	}
	c := wire.New(plain, wire.Little, diag.SnapshotDamaged)
	read(c)
	if c.OK() && c.Remaining() > 0 {
		c.Failf(c.Offset(), "%s are left over", diag.Count(c.Remaining(), "byte"))
	}
	if !c.OK() {
		return Damaged("in its %s, %s", s, diag.From(c.Err(), diag.SnapshotDamaged).Message)
	}
	return nil
}
