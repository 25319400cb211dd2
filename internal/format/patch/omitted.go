package patch

import (
	"regexp"
	"strconv"
	"strings"
)

// Omission is why a diff names a change without showing its lines.
type Omission uint8

// The omissions.
const (
	// Binary is a file that was not taken for text, if only because of an attribute.
	Binary Omission = iota + 1
	// Submodule is a folder of which only the commit is given.
	Submodule
)

var (
	// subprojectLine is the whole text of a submodule in a plain diff.
	subprojectLine = regexp.MustCompile(`^Subproject commit [0-9a-f]+(-dirty)?$`)
	// submoduleHeading comes with git's --submodule=log and --submodule=diff.
	submoduleHeading = regexp.MustCompile(`^Submodule (.+) (?:[0-9a-f]+\.\.\.?[0-9a-f]+|contains modified content)(.*)$`)
)

// omittedFiles finds the changes that have no hunk. No line of a hunk can pass for one, since those start with a sign.
func omittedFiles(lines []string) (files []File) {
	var gitNames string
	for i, line := range lines {
		var name string
		omission := Binary
		switch {
		case strings.HasPrefix(line, "diff --git "):
			gitNames = strings.TrimPrefix(line, "diff --git ")
		case line == "GIT binary patch":
			name = secondName(gitNames, " ")
		case strings.HasPrefix(line, "Binary files ") && strings.HasSuffix(line, " differ"):
			name = secondName(strings.TrimSuffix(line, " differ"), " and ")
		case strings.HasPrefix(line, "Submodule "):
			name = omittedSubmodule(line, lines[i+1:])
			omission = Submodule
		}
		if name != "" && name != "/dev/null" {
			files = append(files, File{Path: cleanPath(name), Omitted: omission})
		}
	}
	return files
}

// secondName returns the last of two names. They may hold the separator, so a quote or a usual prefix decides.
func secondName(names, separator string) string {
	for _, start := range []string{`"`, "b/", "./", ""} {
		at := strings.LastIndex(names, separator+start)
		if at < 0 {
			continue
		}
		name := names[at+len(separator):]
		if unquoted, err := strconv.Unquote(name); err == nil {
			return unquoted
		}
		return name
	}
	return ""
}

// omittedSubmodule returns the folder that a heading names, unless it is deleted or its own diff follows.
func omittedSubmodule(heading string, following []string) string {
	match := submoduleHeading.FindStringSubmatch(heading)
	if match == nil || strings.Contains(match[2], "deleted") {
		return ""
	}
	folder := match[1]
	var next string
	if len(following) > 0 {
		next = following[0]
	}
	switch {
	case strings.Contains(match[2], "not present"):
		return folder
	case strings.HasPrefix(next, "diff --git ") && strings.Contains(next, folder+"/"):
		return ""
	case strings.HasPrefix(next, "Submodule ") && !strings.Contains(match[2], "new submodule"):
		// That is the heading of a submodule within it.
		return ""
	}
	return folder
}
