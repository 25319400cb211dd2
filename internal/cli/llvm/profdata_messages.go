package llvm

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/llvmcompat"
	"github.com/profcov/profcov/internal/profile"
)

const (
	malformedProfile = "malformed instrumentation profile data"
	corruptHeader    = "invalid instrumentation profile data (file header is corrupt)"
)

// profileDetails has the problems of a profile for which LLVM has closer words than those of their code.
// Each is known by a phrase of profcov's message, and the first that fits wins.
var profileDetails = []struct {
	code          diag.Code
	phrase, words string
}{
	{diag.ProfileMalformed, "expected a flag such as", corruptHeader},
	{diag.ProfileMalformed, "expected a function hash", malformedProfile + ": function hash is not a valid integer"},
	{diag.ProfileMalformed, "expected at least one counter", malformedProfile + ": number of counters is zero"},
	{diag.ProfileMalformed, "expected the number of counters",
		malformedProfile + ": number of counters is not a valid integer"},
	{diag.ProfileMalformed, "expected a counter value", malformedProfile + ": count is invalid"},
	{diag.ProfileMalformed, "expected a byte of the bitmap", malformedProfile + ": bitmap byte is not a valid integer"},
	{diag.ProfileMalformed, "or the number of value kinds", malformedProfile + ": number of value kinds is invalid"},
	{diag.ProfileMalformed, "expected a value kind of", malformedProfile + ": value kind is invalid"},
	{diag.ProfileMalformed, "expected the name of a target", malformedProfile + ": symbol name is empty"},
	{diag.ProfileMalformed, "lists a size twice", "invalid profile created. Please file a bug at: " +
		"https://github.com/llvm/llvm-project/issues/ and include the profraw files that caused this error."},
	{diag.ProfileTruncated, " trace", "end of File"},
	{diag.ProfileTruncated, "truncated after line", "truncated profile data"},
	{diag.NoProfile, "has no heap records", "invalid instrumentation profile data (bad magic)"},
	{diag.BinaryMissing, "Missing build ID", "unable to correlate profile: "},
}

// detailedWords returns the words that profileDetails has for a problem, or "".
// If they end with a colon, profcov's message completes them.
func detailedWords(d *diag.Diagnostic) string {
	// What was found is the user's text, which could hold any phrase.
	message, _, _ := strings.Cut(d.Message, ", found ")
	for _, detail := range profileDetails {
		if detail.code != d.Code || !strings.Contains(message, detail.phrase) {
			continue
		}
		if strings.HasSuffix(detail.words, ": ") {
			return detail.words + d.Message
		}
		return detail.words
	}
	return ""
}

var recordConflictWords = map[profile.ConflictKind]string{
	profile.CountersDiffer: "function basic block count change detected (counter mismatch)",
	profile.BitmapsDiffer:  "function bitmap size change detected (bitmap size mismatch)",
	profile.SitesDiffer:    "function value site count change detected (counter mismatch)",
	profile.Overflowed:     "counter overflow",
}

// sayConflicts prints LLVM's line for each record that did not simply add up, and its hint once for each kind.
func (t *tool) sayConflicts(result *llvmcompat.MergeResult) {
	hinted := map[profile.ConflictKind]bool{profile.BitmapsDiffer: true, profile.Overflowed: true}
	for _, conflict := range result.Conflicts {
		function := result.InputNames.Name(conflict.NameHash)
		fmt.Fprintln(t.Err, diag.Printable(conflict.Path+": "+function+": "+recordConflictWords[conflict.Kind]))
		if !hinted[conflict.Kind] {
			hinted[conflict.Kind] = true
			fmt.Fprintln(t.Err, "Make sure that all profile data to be merged is generated from the same binary.")
		}
	}
}

// sayFiltered prints how many functions -function and -no-function left out.
func (t *tool) sayFiltered(filtered, all int) {
	fmt.Fprintf(t.Err, "%d of %d functions in the original profile are filtered.\n", filtered, all)
}
