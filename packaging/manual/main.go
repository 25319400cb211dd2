// Command manual writes profcov's man pages into a folder.
package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/profcov/profcov/internal/cli/native"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manual FOLDER")
	}
	root := native.Commands()
	for _, command := range append([]*cobra.Command{root}, root.Commands()...) {
		path := filepath.Join(os.Args[1], pageName(command)+".1")
		if err := os.WriteFile(path, page(command), 0o666); err != nil {
			log.Fatal(err)
		}
	}
}

// pageName is "profcov-report" for profcov report.
func pageName(command *cobra.Command) string {
	return strings.ReplaceAll(command.CommandPath(), " ", "-")
}

// escaped keeps roff from reading text as requests, or changing what people copy from it.
func escaped(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "\n\n", "\n.PP\n", "\n", "\n\\&").Replace(text)
}

// page returns a command's man page in roff.
func page(command *cobra.Command) (text []byte) {
	add := func(request string, lines ...string) {
		text = fmt.Appendln(text, request)
		for _, line := range lines {
			text = fmt.Appendln(text, escaped(line))
		}
	}
	add(fmt.Sprintf(`.TH %s 1 "" profcov`, strings.ToUpper(pageName(command))))
	add(".SH NAME", pageName(command)+" - "+command.Short)
	add(".SH SYNOPSIS", command.UseLine())
	add(".SH DESCRIPTION", cmp.Or(command.Long, command.Short))
	if command.HasSubCommands() {
		add(".SH COMMANDS")
	}
	for _, sub := range command.Commands() {
		add(".TP", pageName(sub)+"(1)", sub.Short)
	}
	add(".SH OPTIONS")
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(flag)
			add(".TP", spellings(flag)+" "+value, usage)
		})
	}
	if command.Example != "" {
		add(".SH EXAMPLES\n.nf", command.Example)
	}
	return text
}

// spellings is "-o, --output", or the long form alone.
func spellings(flag *pflag.Flag) string {
	if flag.Shorthand == "" {
		return "--" + flag.Name
	}
	return "-" + flag.Shorthand + ", --" + flag.Name
}
