package htmlout

import "io/fs"

// sourcePageScript joins the parts of a source page's script, so that a page loads one file. Their order does not
// matter, since none uses another before the page has loaded.
func sourcePageScript() []byte {
	script := []byte("\"use strict\";\n")
	parts, _ := fs.Glob(assets, "assets/source-*.js") // The pattern is well formed.
	for _, part := range parts {
		text, _ := assets.ReadFile(part)
		script = append(script, text...)
	}
	return script
}
