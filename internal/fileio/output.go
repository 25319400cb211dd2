package fileio

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"github.com/profcov/profcov/internal/diag"
)

// Output is a file being written. Until Commit, an older file of that name is untouched.
// It belongs to one goroutine, which must end it with Commit or Discard.
type Output struct {
	*bufio.Writer
	path   string   // as the user gave it
	file   *os.File // nil for standard output
	target string   // what file is renamed to; empty when it is written in place
}

const outputBuffer = 128 << 10

// IsStdout reports whether an output path stands for standard output.
func IsStdout(path string) bool { return path == "-" || path == "/dev/stdout" }

// IsDescriptor reports an output path that stands for another open file, which is added to and not replaced.
func IsDescriptor(path string) bool {
	return path == "/dev/stderr" || strings.HasPrefix(path, "/dev/fd/")
}

// Create starts an output, making its folder if need be. Devices and pipes are written in place.
func Create(path string, stdout io.Writer) (*Output, error) {
	out := &Output{path: path}
	if IsStdout(path) {
		out.Writer = bufio.NewWriterSize(stdout, outputBuffer)
		return out, nil
	}
	if err := out.open(); err != nil {
		return nil, unwritable(path, err)
	}
	out.Writer = bufio.NewWriterSize(out.file, outputBuffer)
	return out, nil
}

// open opens a device, a pipe or an inherited descriptor itself, and for anything else a temporary file.
func (o *Output) open() (err error) {
	old, err := os.Stat(o.path)
	if err != nil {
		o.target = followDanglingLink(o.path)
		o.file, err = createTemporary(filepath.Dir(o.target))
		return err
	}
	if IsDescriptor(o.path) || !old.Mode().IsRegular() {
		o.file, err = os.OpenFile(o.path, os.O_WRONLY|os.O_APPEND, 0)
		return err
	}
	// A link stays, and the file that it leads to is replaced.
	o.target, err = filepath.EvalSymlinks(o.path)
	if err != nil {
		return err
	}
	o.file, err = createTemporary(filepath.Dir(o.target))
	if err != nil {
		return err
	}
	// Some file systems have no modes; the contents matter more.
	_ = o.file.Chmod(old.Mode().Perm())
	return nil
}

// followDanglingLink returns where a link to a missing file leads, or the path itself if it is no link.
func followDanglingLink(path string) string {
	target, err := os.Readlink(path)
	switch {
	case err != nil:
		return path
	case filepath.IsAbs(target):
		return target
	}
	return filepath.Join(filepath.Dir(path), target)
}

const temporaryPrefix = ".profcov-tmp-"

// temporaryIn returns a new name for an unfinished output, and notes it for RemoveTemporaries.
func temporaryIn(folder string) string {
	path := filepath.Join(folder, temporaryPrefix+rand.Text())
	temporaries.Store(path, nil)
	return path
}

func createTemporary(folder string) (*os.File, error) {
	return createWithFolder(temporaryIn(folder), os.O_EXCL)
}

// createWithFolder makes a file, and its folder only if that fails. The flag says what to do if the file exists.
func createWithFolder(path string, flag int) (*os.File, error) {
	// With O_NONBLOCK, which a regular file ignores, Go skips four system calls.
	flags := os.O_WRONLY | os.O_CREATE | syscall.O_NONBLOCK | flag
	if file, err := os.OpenFile(path, flags, 0o666); err == nil {
		return file, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, flags, 0o666)
}

// temporaries has the path of each unfinished output as a key.
var temporaries sync.Map

// RemoveTemporaries removes all unfinished outputs. It is for a process that must exit while their owners are blocked.
func RemoveTemporaries() {
	for path := range temporaries.Range {
		os.RemoveAll(path.(string))
	}
}

// IsTemporary recognises the name of an unfinished output, which a killed run can leave behind.
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// Commit finishes the output and gives it its name.
func (o *Output) Commit() error {
	defer o.Discard()
	err := o.Flush()
	if err == nil && o.file != nil {
		err = o.file.Close()
	}
	if err == nil && o.target != "" {
		err = os.Rename(o.file.Name(), o.target)
	}
	if err != nil {
		return unwritable(o.path, err)
	}
	if o.file != nil {
		temporaries.Delete(o.file.Name())
	}
	o.file = nil
	return nil
}

// Discard abandons the output. It does nothing after Commit.
func (o *Output) Discard() {
	if o.file == nil {
		return
	}
	o.file.Close()
	if o.target != "" {
		os.Remove(o.file.Name())
		temporaries.Delete(o.file.Name())
	}
	o.file = nil
}

// Write reports failures under the output's own name.
func (o *Output) Write(data []byte) (int, error) {
	n, err := o.Writer.Write(data)
	if err != nil {
		return n, unwritable(o.path, err)
	}
	return n, nil
}

// unwritable names the output, and not its temporary file, in an error.
// A closed pipe is left as it is, since the reader's leaving is no fault to report.
func unwritable(path string, err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return diag.Errorf(diag.OutputUnwritable, "cannot write: %v", err).In(path)
}

// WriteFile replaces path with whatever write produces, or leaves it alone if write fails.
func WriteFile(path string, stdout io.Writer, write func(io.Writer) error) error {
	out, err := Create(path, stdout)
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := write(out); err != nil {
		return err
	}
	return out.Commit()
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return WriteFile(path, nil, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Link replaces path with a symbolic link to a program or, on Windows, where those need privileges, with a copy.
func Link(program, path string) error {
	if runtime.GOOS == "windows" {
		data, err := os.ReadFile(program)
		if err != nil {
			return err
		}
		return WriteBytes(path, data)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	defer os.Remove(temporary)
	return errors.Join(os.Symlink(program, temporary), os.Rename(temporary, path))
}
