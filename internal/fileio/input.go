// Package fileio reads inputs without changing them and replaces outputs atomically.
//
// A Source is an open input, and Walk finds inputs below folders.
// An Output is one file being written, and a Batch is many that appear together.
package fileio

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/edsrzf/mmap-go"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrShrank reports a file that was cut short while it was being read.
var ErrShrank = errors.New("the file shrank while it was being read")

// withMapped calls use with the bytes of a regular file that is not empty.
// The bytes are gone when use returns, so it must copy what it keeps.
func withMapped(file *os.File, use func(data []byte) error) (err error) {
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err != nil {
		return err
	}
	defer data.Unmap()
	// Touching a page that the file no longer has is a fault, which would otherwise end the program.
	before := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(before)
	defer func() {
		if r := recover(); r != nil {
			if _, isFault := r.(interface{ Addr() uintptr }); !isFault {
				panic(r)
			}
			err = ErrShrank
		}
	}()
	return use(data)
}

// Text returns bytes as text, honouring and removing a byte-order mark.
func Text(data []byte) string {
	// Every mark starts beyond ASCII. Most texts have none, and need not be copied twice.
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return string(data)
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(text)
}

// Lines splits text at LF or CRLF.
func Lines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}

// A pipe or a device may never end.
const (
	maxPiped      = 1 << 30
	maxFromDevice = 16 << 20
)

// ReadFile reads a file of any kind, or stdin if the path is "-" and there is one.
func ReadFile(path string, stdin io.Reader) ([]byte, error) {
	if path == "-" && stdin != nil {
		return readLimited(path, stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readLimited(path, file)
}

// readLimited reads in chunks, since one growing buffer would take several times the limit to reach it.
func readLimited(path string, r io.Reader) ([]byte, error) {
	const chunkSize = maxFromDevice
	limit := maxPiped
	if isDevice(r) {
		limit = maxFromDevice
	}
	var chunks [][]byte
	for size := 0; size <= limit; size += chunkSize {
		chunk, err := io.ReadAll(io.LimitReader(r, chunkSize))
		chunks = append(chunks, chunk)
		if err != nil || len(chunk) < chunkSize {
			return slices.Concat(chunks...), err
		}
	}
	return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("it goes on past the limit of %d MiB", limit>>20)}
}

func isDevice(r io.Reader) bool {
	file, isFile := r.(*os.File)
	if !isFile {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeCharDevice != 0
}

// maxText keeps the offsets of a text within 32 bits.
const maxText = 1 << 30

// ReadRegular reads a file into the storage of buffer, which it grows if need be.
// It refuses devices and pipes, since a recorded path can name anything.
func ReadRegular(path string, buffer []byte) ([]byte, error) {
	source, err := Open(path)
	if err != nil {
		return buffer, err
	}
	defer source.Close()
	if !source.Info.Mode().IsRegular() || source.Size > maxText {
		return buffer, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file of at most 1 GiB")}
	}
	return source.Head(slices.Grow(buffer[:0], int(source.Size))[:source.Size])
}
