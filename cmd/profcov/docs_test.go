package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/profcov/profcov/internal/cli/native"
	"github.com/profcov/profcov/internal/testkit"
)

// manual returns the text of each page by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	pages := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(testkit.Root(), pattern))
		must(t, err)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(t, err)
			pages[path] = string(text)
		}
	}
	return pages
}

var (
	markdownLink    = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor     = regexp.MustCompile(`[^a-z0-9 _-]`)
	longFlag        = regexp.MustCompile(`--[a-z][a-z0-9-]*`)
)

// anchors returns the names that GitHub gives to the headings of a page.
func anchors(page string) (names []string) {
	for _, heading := range markdownHeading.FindAllStringSubmatch(page, -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinksOfTheManualLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(text, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", path, target, anchor)
			}
		}
	}
}

func TestManualNamesEveryFlag(t *testing.T) {
	named := map[string]bool{}
	for _, text := range manual(t) {
		for _, flag := range longFlag.FindAllString(text, -1) {
			named[flag] = true
		}
	}
	for _, command := range native.Commands().Commands() {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !named["--"+flag.Name] {
				t.Errorf("no page names --%s of %s", flag.Name, command.Name())
			}
		})
	}
}
