package console

import (
	"context"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Browse shows a file in the user's browser, which it leaves running. It tries the commands that BROWSER lists or,
// without any, the system's own. If all fail, the error is that of the last.
func (c *Console) Browse(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	for _, command := range browserCommands(c.Getenv("BROWSER"), runtime.GOOS, path) {
		if err = launch(ctx, command); err == nil {
			break
		}
	}
	return err
}

// browserCommands returns at least one command. Each of the user's is a program, or words with %s for the address.
func browserCommands(chosen, system, path string) (commands [][]string) {
	address := path
	if system != "windows" {
		address = (&url.URL{Scheme: "file", Path: path}).String()
	}
	for _, entry := range filepath.SplitList(chosen) {
		words := strings.Fields(entry)
		if len(words) == 0 {
			continue
		}
		// The path of a program may have spaces.
		if _, err := exec.LookPath(entry); err == nil {
			words = []string{entry}
		}
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "%s") }) {
			words = append(words, "%s")
		}
		for i, word := range words {
			words[i] = strings.ReplaceAll(word, "%s", address)
		}
		commands = append(commands, words)
	}
	switch {
	case len(commands) > 0:
		return commands
	case system == "windows":
		return [][]string{{"rundll32", "url.dll,FileProtocolHandler", address}}
	case system == "darwin":
		return [][]string{{"open", address}}
	}
	return [][]string{{"xdg-open", address}}
}

// launch starts a command, and waits only long enough to see it fail at once. The command gets none of the
// standard streams, so that it cannot hold open a pipe that someone reads to its end.
func launch(ctx context.Context, words []string) error {
	const patience = time.Second
	command := exec.Command(words[0], words[1:]...)
	if err := command.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s: %w", words[0], err)
		}
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return nil
}
