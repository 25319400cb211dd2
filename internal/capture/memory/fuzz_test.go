package memory

import (
	"strings"
	"testing"
)

func FuzzProcessMappings(f *testing.F) {
	f.Add("5600-5700 r-xp 00001000 08:01 42   /srv/my app (deleted)\n7f00-7f10 rw-p 00000000 00:00 0   [heap]\n")
	f.Fuzz(func(t *testing.T, maps string) {
		for _, m := range parseMappings(maps) {
			if !strings.HasPrefix(m.Path, "/") || !strings.Contains(maps, m.Path) {
				t.Errorf("got the path %q", m.Path)
			}
		}
	})
}
