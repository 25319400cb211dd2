package htmlout

import "io/fs"

// joinScript joins the assets that are the parts of a script, so that a page loads one file. Their order does not
// matter, since none uses another before the page has loaded.
func joinScript(pattern string) []byte {
	script := []byte("\"use strict\";\n")
	parts, _ := fs.Glob(assets, "assets/"+pattern) // The pattern is well formed.
	for _, part := range parts {
		text, _ := assets.ReadFile(part)
		script = append(script, text...)
	}
	return script
}
