package console

import (
	"fmt"
	"os"
	"testing"
)

func TestBrowserCommands(t *testing.T) {
	const path, address = "/a b/#1.html", "file:///a%20b/%231.html"
	const or = string(os.PathListSeparator)
	for _, c := range []struct {
		chosen, system string
		want           [][]string
	}{
		{"", "linux", [][]string{{"xdg-open", address}}},
		{" ", "darwin", [][]string{{"open", address}}},
		{"", "windows", [][]string{{"rundll32", "url.dll,FileProtocolHandler", path}}},
		{"one --app=%s -n", "linux", [][]string{{"one", "--app=" + address, "-n"}}},
		{"one" + or + "two -n", "linux", [][]string{{"one", address}, {"two", "-n", address}}},
	} {
		got := browserCommands(c.chosen, c.system, path)
		if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", c.want) {
			t.Errorf("%q on %s: %q, want %q", c.chosen, c.system, got, c.want)
		}
	}
}
