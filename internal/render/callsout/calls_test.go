package callsout

import (
	"errors"
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/profile"
	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/symtab"
)

func TestUnknownTargetsShareARow(t *testing.T) {
	names := map[uint64]string{1: "main", 2: "_Z1fv"}
	site := profile.SiteID{Function: 1}
	w := Writer{
		Readable: symtab.Demangle,
		Calls: []profile.Call{{
			SiteID:  site,
			Total:   30,
			Targets: profile.Site{{Value: 2, Count: 20}, {Value: 8, Count: 6}, {Value: 9, Count: 4}},
		}},
		Promotions: map[profile.SiteID][]profile.Promotion{site: {profile.Promoted}},
		Places:     map[profile.SiteID]profile.Place{site: {File: "a.c", Line: 7}},
		Name:       func(hash uint64) (string, bool) { return names[hash], names[hash] != "" },
	}
	var out strings.Builder
	if err := errors.Join(w.WriteText(&out), w.WriteTSV(&out)); err != nil {
		t.Fatal(err)
	}
	rendertest.Contains(t, out.String(),
		"main, site 0: 30 calls at a.c:7\n  20  66.6%  promoted  f()\n  10  33.3%            (unknown)\n",
		"main\t0\t_Z1fv\t20\nmain\t0\t(unknown)\t10\n")
	if w.WriteText(rendertest.FullDisk{}) == nil {
		t.Error("a failed write went unreported")
	}
}
