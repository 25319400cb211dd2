package profdata

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/profcov/profcov/internal/format/memprof"
	"github.com/profcov/profcov/internal/hashtab"
	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/symtab"
)

func TestATableOfSeveralRangesIsSizedByItsNames(t *testing.T) {
	const functions = 3 * bucketsPerRange
	for _, variants := range []uint64{1, 3} {
		names := symtab.NewTable()
		p := &profile.Profile{Kind: profile.IR}
		for i := range uint64(functions) {
			nameHash := names.AddNames([]string{fmt.Sprint("f", i)})[0]
			for hash := range variants {
				p.Append(nameHash, hash, []uint64{i, hash}, profile.Extra{})
			}
		}
		want := asText(t, p, names)
		if table := arrange(t.Context(), p); table.items != functions || table.buckets != hashtab.BucketsOnDisk(functions) {
			t.Errorf("%d variants: %d items in %d buckets", variants, table.items, table.buckets)
		}
		var data bytes.Buffer
		if err := Write(&data, p, names, NewestVersion, memprof.Encoding{}); err != nil {
			t.Fatal(err)
		}
		back, problems := Read(data.Bytes(), names)
		if problems != nil || asText(t, back, names) != want {
			t.Errorf("%d variants: the profile changed: %v", variants, problems)
		}
	}
}
