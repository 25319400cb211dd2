package htmlout

import (
	"path"
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/srcpath"
)

// AddSignpost puts an index.html among the pages of a folder of sources, which leads to that folder in the index.
// The folder is spelled as the sources of NewSite are. Call it after Finish.
func (s *Site) AddSignpost(folder string) {
	name := path.Join(pageFolder, srcpath.Confined(folder), indexName)
	// A source that is called "index" keeps its page.
	if slices.Contains(s.names, name) {
		return
	}
	root := strings.Repeat("../", strings.Count(name, "/"))
	target := root + indexName + "#" + href(folder)
	var m markup
	m.head(name, root, s.windowTitle(folder))
	m.printf(`<meta http-equiv=refresh content="0; url=%s">`, target)
	m.printf("<p><a href=\"%s\">%s</a>\n", target, folder)
	s.add(name, m)
}
