package sampleprof

import (
	"math"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/sample"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// cutNumber reads the decimal number at the start of text.
func cutNumber(text string) (number uint64, rest string, ok bool) {
	const digitsThatAlwaysFit = 19
	end := 0
	for ; end < len(text) && isDigit(text[end]); end++ {
		number = number*10 + uint64(text[end]-'0')
	}
	if end > digitsThatAlwaysFit {
		_, err := strconv.ParseUint(text[:end], 10, 64)
		return number, text[end:], err == nil
	}
	return number, text[end:], end > 0
}

// cutLastNumber splits "TEXT:NUMBER", where the text may have colons of its own.
func cutLastNumber(text string) (before string, number uint64, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 0 {
		return "", 0, false
	}
	number, rest, ok := cutNumber(text[colon+1:])
	return text[:colon], number, ok && rest == ""
}

func parseHeader(line string) (title string, total, head uint64, ok bool) {
	line, head, hasHead := cutLastNumber(line)
	title, total, hasTotal := cutLastNumber(line)
	return title, total, head, hasHead && hasTotal && title != ""
}

// cutLocation reads "OFFSET: " or "OFFSET.DISCRIMINATOR: ". If it succeeds, rest is not empty.
func cutLocation(text string) (at sample.Location, rest string, ok bool) {
	offset, rest, ok := cutNumber(text)
	var discriminator uint64
	limit := uint64(maxOffset)
	if ok && strings.HasPrefix(rest, ".") {
		discriminator, rest, ok = cutNumber(rest[1:])
		limit = math.MaxUint32 // LLVM's own limit, where there is a discriminator.
	}
	if !ok || offset > limit || discriminator > math.MaxUint32 || len(rest) <= 2 || rest[:2] != ": " {
		return at, "", false
	}
	return sample.Location{Offset: uint32(offset), Discriminator: uint32(discriminator)}, rest[2:], true
}

// cutTarget reads "NAME:COUNT". A name that is not mangled can hold colons and
// spaces, so it ends at the first colon that a whole number follows.
func cutTarget(text string) (target sample.Target, rest string, ok bool) {
	for end := 0; ; end++ {
		colon := strings.IndexByte(text[end:], ':')
		end += colon
		if colon < 0 || end == 0 {
			return target, "", false
		}
		count, rest, ok := cutNumber(text[end+1:])
		if ok && (rest == "" || rest[0] == ' ') {
			return sample.Target{Name: sample.Name(text[:end]), Count: count}, rest, true
		}
	}
}

// ParseContext reads a context such as "main:3 @ parse:2.1 @ skip". The result has at least one frame.
// A location that is missing or no number is 0.
func ParseContext(text string) []sample.Frame {
	frames := make([]sample.Frame, 0, strings.Count(text, frameSeparator)+1)
	for frame := range strings.SplitSeq(text, frameSeparator) {
		name, location, _ := strings.Cut(frame, ":")
		offsetText, discriminatorText, _ := strings.Cut(location, ".")
		// A call above the function's first line has a negative offset, which wraps around.
		offset, _ := strconv.ParseInt(offsetText, 10, 64)
		discriminator, _, _ := cutNumber(discriminatorText)
		at := sample.Location{Offset: uint32(offset), Discriminator: uint32(discriminator)}
		frames = append(frames, sample.Frame{Name: sample.Name(name), At: at})
	}
	frames[len(frames)-1].At = sample.Location{}
	return frames
}
