package input

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/par"
)

// Entry is a file whose role is known before it is read.
type Entry struct {
	Path   string
	Weight uint64
	// IsBinary is set if it must be a binary. Otherwise it must be a profile.
	IsBinary bool
}

// List recognises exactly the given files. It searches nothing, and a file that is listed twice is there twice.
// The set has a file for each entry, in order; one that cannot be used is Unknown or Empty, and has a diagnostic.
func List(ctx context.Context, entries []Entry, stdin io.Reader) (*Set, diag.List) {
	return new(Set).Extended(ctx, entries, stdin)
}

// Extended returns a set with the files of s and then some more, which are taken as by List.
func (s *Set) Extended(ctx context.Context, entries []Entry, stdin io.Reader) (*Set, diag.List) {
	extended := &Set{Files: slices.Clone(s.Files)}
	for _, entry := range entries {
		extended.add(&File{Path: entry.Path, Kind: Unknown, Weight: entry.Weight, Named: true})
	}
	added := extended.Files[len(s.Files):]
	problems := make(diag.List, len(entries))
	heads := make([][headSize]byte, par.Workers(ctx))
	par.Each(ctx, len(entries), func(worker, i int) {
		problems[i] = recogniseListed(added[i], entries[i].IsBinary, stdin, heads[worker][:])
	})
	return extended, slices.DeleteFunc(problems, func(d *diag.Diagnostic) bool { return d == nil })
}

// recogniseListed gives a file its kind, or returns why it has none.
func recogniseListed(file *File, isBinary bool, stdin io.Reader, buffer []byte) *diag.Diagnostic {
	if isPipe(file.Path) {
		if err := file.drain(stdin); err != nil {
			return Unreadable(err)
		}
	}
	head, _, err := file.readHead(buffer)
	switch {
	case err != nil:
		return Unreadable(err)
	case isBinary && object.Sniff(head):
		file.Kind = Binary
	case isBinary:
		return diag.Errorf(diag.ObjectMalformed, "not a binary: it starts with %q", quotable(head)).In(file.Path).
			WithFix("leave it out; profcov report passes over such files")
	case !object.Sniff(head):
		file.Kind = recognise(head, Profiles|Empty)
	}
	if file.Kind.Is(Empty | Unknown) {
		return explainUnusable(head).In(file.Path)
	}
	return nil
}

// isPipe reports a path that can be read only once, or only from start to end.
func isPipe(path string) bool {
	if path == "-" {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
