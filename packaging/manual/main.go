// Command manual writes profcov's man pages into a folder.
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/profcov/profcov/internal/cli/native"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	root := native.Commands()
	root.DisableAutoGenTag = true
	// The generator reads these texts as Markdown.
	plain := strings.NewReplacer("_", `\_`, "*", `\*`, "<", `\<`)
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		command.Long = plain.Replace(command.Long)
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "profcov", Manual: "profcov manual"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}
