package sampleprof

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/sample"
)

// The words of the text encoding.
const (
	checksumWord   = "!CFGChecksum:"
	attributesWord = "!Attributes:"
	flatWord       = "!Flat"
	vtablesWord    = "vtables "
	frameSeparator = " @ "
)

// maxOffset is the largest offset of a line. Compilers keep 16 bits of it.
const maxOffset = 0xffff

// SyntaxError is a line of a text profile that cannot be read. Its message has LLVM's words, which scripts look for.
type SyntaxError struct {
	Line    int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Message) }

// What can be wrong with a line. The line itself follows.
const (
	badHeader     = "Expected 'mangled_name:NUM:NUM', found "
	badLine       = "Expected 'NUM[.NUM]: NUM[ mangled_name:NUM]*', found "
	afterMetadata = "Found non-metadata after metadata: "
)

// tooDeepMessage is one more of those. The line follows without its indent, which would hide it.
var tooDeepMessage = fmt.Sprintf("functions are inlined deeper than the limit of %d: ", sample.MaxDepth)

// contentOf returns a line without the blanks at its end, and "" for a comment.
func contentOf(line string) (content string, indent int) {
	end := len(line)
	for end > 0 && (line[end-1] == ' ' || line[end-1] == '\r' || line[end-1] == '\t' || line[end-1] == '\n') {
		end--
	}
	for indent < end && line[indent] == ' ' {
		indent++
	}
	if indent == end || line[indent] == '#' {
		return "", 0
	}
	return line[indent:end], indent
}

type textReader struct {
	sample.Builder
	traits sample.Traits
	// metadataIndent is that of the last line of metadata, which ends its function. It is 0 before there is one.
	metadataIndent int
	targets        []sample.Target
}

func readText(data []byte, p *sample.Profile) error {
	var r textReader
	number := 0
	for line := range strings.Lines(fileio.Text(data)) {
		number++
		content, indent := contentOf(line)
		if content == "" {
			continue
		}
		if problem := r.readLine(content, indent); problem != "" {
			const mostQuoted = 4096
			line = strings.TrimRight(line, "\r\n")
			if problem == tooDeepMessage {
				line = content
			}
			return &SyntaxError{number, problem + line[:min(len(line), mostQuoted)]}
		}
	}
	p.Traits, p.Functions = r.traits, r.Functions()
	return nil
}

// readLine returns what is wrong with a line, or "". Its indentation says how deep its function is inlined.
func (r *textReader) readLine(content string, indent int) (problem string) {
	if indent == 0 || r.Depth() == 0 {
		return r.readHeader(content)
	}
	r.CloseTo(indent)
	if content[0] == '!' {
		return r.readMetadata(content, indent)
	}
	at, rest, ok := cutLocation(content)
	switch {
	case !ok:
		return badLine
	case isDigit(rest[0]):
		ok = r.readSamples(at, rest)
	case strings.HasPrefix(rest, vtablesWord):
		ok = r.readVTables(at, rest[len(vtablesWord):])
	case r.Depth() > sample.MaxDepth:
		return tooDeepMessage
	case indent != r.metadataIndent:
		ok = r.readInlined(at, rest)
	}
	switch {
	case !ok:
		return badLine
	case indent == r.metadataIndent:
		return afterMetadata
	}
	return ""
}

// readHeader reads "NAME:TOTAL:HEAD" or "[CONTEXT]:TOTAL:HEAD".
func (r *textReader) readHeader(content string) (problem string) {
	title, total, head, ok := parseHeader(content)
	if !ok {
		return badHeader
	}
	r.CloseTo(0)
	r.metadataIndent = 0
	f := r.Open(sample.Name(title), sample.Location{})
	f.Total, f.Head = total, head
	if len(title) > len("[]") && title[0] == '[' {
		f.Context = ParseContext(title[1 : len(title)-1])
		f.Name = f.Context[len(f.Context)-1].Name
		r.traits.Contexts = true
	}
	return ""
}

// readSamples reads "COUNT TARGET:COUNT...".
func (r *textReader) readSamples(at sample.Location, text string) bool {
	count, rest, ok := cutNumber(text)
	if !ok || (rest != "" && rest[0] != ' ') || !r.readTargets(rest) {
		return false
	}
	r.AddLine(at, count, r.targets)
	return true
}

func (r *textReader) readVTables(at sample.Location, text string) bool {
	if !r.readTargets(text) {
		return false
	}
	f := r.Current()
	f.VTables = append(f.VTables, sample.VTableSite{Location: at, Tables: slices.Clone(r.targets)})
	return true
}

// readTargets reads a list of "NAME:COUNT" into r.targets. If a name comes twice, its last count holds.
func (r *textReader) readTargets(text string) bool {
	r.targets = r.targets[:0]
	for text != "" {
		target, rest, ok := cutTarget(strings.TrimLeft(text, " "))
		if !ok {
			return false
		}
		r.targets, text = append(r.targets, target), rest
	}
	if len(r.targets) > 1 {
		slices.Reverse(r.targets)
		slices.SortStableFunc(r.targets, func(a, b sample.Target) int { return a.Name.Compare(b.Name) })
		r.targets = slices.CompactFunc(r.targets, func(a, b sample.Target) bool { return a.Name == b.Name })
	}
	return true
}

// readInlined reads "NAME:TOTAL".
func (r *textReader) readInlined(at sample.Location, text string) bool {
	name, total, ok := cutLastNumber(text)
	if ok {
		r.Open(sample.Name(name), at).Total = total
		r.metadataIndent = 0
	}
	return ok
}

// readMetadata reads a line that starts with "!". As in a compiler, attributes hold only if they come last.
func (r *textReader) readMetadata(content string, indent int) (problem string) {
	f := r.Current()
	f.Attributes = 0
	r.metadataIndent = indent
	if content == flatWord {
		return ""
	}
	word, text, _ := strings.Cut(content, ":")
	value, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
	switch {
	case err == nil && word+":" == checksumWord:
		f.Checksum = value
		r.traits.Probes = r.traits.Probes || (indent == 1 && value != 0)
	case err == nil && word+":" == attributesWord && value <= math.MaxUint32:
		f.Attributes = sample.Attributes(value)
		r.traits.PreInlined = r.traits.PreInlined || f.Attributes&sample.ShouldBeInlined != 0
	default:
		return badLine
	}
	return ""
}
