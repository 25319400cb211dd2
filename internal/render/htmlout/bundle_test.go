package htmlout

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"testing"
)

// In a bundle, any other use would find the address of the file, and not that of the page.
func TestScriptsOnlyReadTheLocationThatABundleGivesThem(t *testing.T) {
	uses := regexp.MustCompile(`(\w+\.)?\blocation\.\w+( = )?|\w+\.location\b`)
	allowed := []string{"location.href", "location.hash", "location.search"}
	found := 0
	err := fs.WalkDir(assets, "assets", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".js" || path.Base(name) == bundleScript {
			return err
		}
		script, err := assets.ReadFile(name)
		for _, use := range uses.FindAllString(string(script), -1) {
			found++
			if !slices.Contains(allowed, use) {
				t.Errorf("%s has %q; it may only read one of %q", name, use, allowed)
			}
		}
		return err
	})
	if err != nil || found == 0 {
		t.Errorf("found %d uses: %v", found, err)
	}
}
