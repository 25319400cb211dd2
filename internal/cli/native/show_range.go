package native

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/policy"
	"github.com/profcov/profcov/internal/render"
	"github.com/profcov/profcov/internal/symtab"
)

var lineSuffix = regexp.MustCompile(`^(.+):(\d+)(?:-(\d+))?$`)

// splitRange takes :LINE or :FROM-TO off a source, unless a file has that whole name. Without one, the range is all lines.
func splitRange(text string) (source string, lines render.LineRange, err error) {
	match := lineSuffix.FindStringSubmatch(text)
	if _, absent := os.Stat(text); match == nil || absent == nil {
		return text, render.LineRange{First: 1, Last: math.MaxUint32}, nil
	}
	if match[3] == "" {
		match[3] = match[2]
	}
	first, badFirst := strconv.ParseUint(match[2], 10, 32)
	last, badLast := strconv.ParseUint(match[3], 10, 32)
	if badFirst != nil || badLast != nil || first == 0 || last < first {
		return "", lines, fmt.Errorf("%q has no range of lines, such as src/parse.c:120-140", text)
	}
	return match[1], render.LineRange{First: uint32(first), Last: uint32(last)}, nil
}

// rangesToShow returns the lines of a range or, if a glob is given, those of the functions in it that match.
func rangesToShow(file *render.File, names *symtab.Table, within render.LineRange, glob string) ([]render.LineRange, error) {
	if int(within.First) > max(1, file.Source.Len()) {
		return nil, diag.Errorf(diag.NoCode, "the file has only %s", diag.Count(file.Source.Len(), "line")).In(file.Path)
	}
	if glob == "" {
		return []render.LineRange{within}, nil
	}
	var ranges []render.LineRange
	var shownTo uint32
	for i, extent := range file.Extents() {
		lines := render.LineRange{
			First: max(file.Source.HeadLine(extent.Start), within.First, shownTo+1),
			Last:  min(extent.End.Line(), within.Last),
		}
		if lines.First <= lines.Last && matchesShownName(glob, file.Functions[i].Symbol(names), names) {
			ranges = append(ranges, lines)
			shownTo = lines.Last
		}
	}
	if len(ranges) == 0 {
		return nil, diag.Errorf(diag.NoCode, "no function there matches %s", glob).In(file.Path).
			WithFix("give its name without parameters, or a glob such as 'parse_*'")
	}
	return ranges, nil
}

// matchesShownName also tries the glob on what a user's demangler made of the symbol. Swift's dots part scopes too.
func matchesShownName(glob, symbol string, names *symtab.Table) bool {
	qualified := names.Qualified(symbol)
	withColons := strings.NewReplacer(".", "::")
	return policy.MatchesFunction(glob, symbol) ||
		qualified != "" && policy.MatchesFunction(withColons.Replace(glob), withColons.Replace(qualified))
}
