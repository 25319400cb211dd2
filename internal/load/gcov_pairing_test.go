//go:build unix

package load

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/profcov/profcov/internal/format/gcov"
	"github.com/profcov/profcov/internal/input"
)

func TestDataFindsItsNotes(t *testing.T) {
	file := func(path string, kind input.Kind, stamp uint32) gcovFile {
		return gcovFile{File: &input.File{Path: path, Kind: kind}, Header: gcov.Header{Stamp: stamp}}
	}
	notes := []gcovFile{
		file("-", input.GcovNotes, 9),
		file("/0/p/x/a.gcno", input.GcovNotes, 1),
		file("/p/x/a.gcno", input.GcovNotes, 1),
		file("/p/y/a.gcno", input.GcovNotes, 1),
		file("/p/z/a.gcno", input.GcovNotes, 2),
		file("/p/c#/b#1.gcno", input.GcovNotes, 3),
	}
	for _, c := range []struct {
		data  string
		stamp uint32
		want  string
	}{
		{data: "/p/x/a.gcda", stamp: 1, want: "/p/x/a.gcno"},
		{data: "/p/x/a.gcda", stamp: 2, want: "/p/z/a.gcno"},
		{data: "/p/y/a.gcda", stamp: 7, want: "/p/y/a.gcno"},
		{data: "/data/p/y/a.gcda", stamp: 1, want: "/p/y/a.gcno"},
		{data: "/data/#p#y#a.gcda", stamp: 1, want: "/p/y/a.gcno"},
		{data: "/data/#p#y#x#^#a.gcda", stamp: 1, want: "/p/y/a.gcno"},
		{data: "/p/c#/b#1.gcda", stamp: 3, want: "/p/c#/b#1.gcno"},
		{data: "/p/other.gcda", stamp: 9, want: "-"},
		{data: "/dev/fd/63", stamp: 2, want: "/p/z/a.gcno"},
		{data: "/dev/fd/63", stamp: 1},
		{data: "/p/other.gcda", stamp: 2},
	} {
		units, problems := pairGcov(append(slices.Clone(notes), file(c.data, input.GcovData, c.stamp)))
		got := ""
		for _, unit := range units {
			if len(unit.Data) > 0 {
				got = unit.Path
			}
		}
		if got != c.want || (len(problems) > 0) != (c.want == "") {
			t.Errorf("%s with the stamp %d goes to %q with %v, want %q", c.data, c.stamp, got, problems, c.want)
		}
	}
}

func TestDistantNotesAreThoseOfTheBuildThatRan(t *testing.T) {
	top := t.TempDir()
	prefix := filepath.Join(top, "prefix")
	wanted := []string{"cmake/idle/b.gcno", "cmake/ran/a.gcno", "plain/a.gcno", "plain/idle.gcno"}
	others := []string{
		"cmake/CMakeCache.txt", "plain/foreign/c.gcno", "here/a.gcno",
		"prefix" + top + "/cmake/ran/a.gcda", "prefix/data" + top + "/plain/a.gcda", "prefix" + top + "/here/a.gcda",
	}
	for _, name := range slices.Concat(wanted, others) {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var got []string
	for _, path := range FindDistantNotes(prefix, filepath.Join(top, "here")) {
		got = append(got, path[len(top)+1:])
	}
	slices.Sort(got)
	if got = slices.Compact(got); !slices.Equal(got, wanted) {
		t.Errorf("got %q, want %q", got, wanted)
	}
}
