package render

import (
	"fmt"
	"strings"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/format/snapshot"
)

// Used says what a report was made from, and what it leaves out. Its tags are part of the
// JSON report, so they never change.
type Used struct {
	// Inputs are the original ones, even if they came by way of snapshots.
	snapshot.Inputs
	// Shards counts the snapshots of original inputs, if there were several.
	Shards         int `json:"shards,omitempty"`
	ToolchainFiles int `json:"toolchainFiles"`
	FilteredFiles  int `json:"filteredFiles"`
	// FoundFiles were not at their recorded paths, and MissingFiles nowhere.
	FoundFiles   int `json:"foundFiles"`
	MissingFiles int `json:"missingFiles"`
	// ExcludedLines and ExcludedBranches are the sums over Exclusions.
	ExcludedLines    int `json:"excludedLines"`
	ExcludedBranches int `json:"excludedBranches"`
	// Settings is the path of the settings file.
	Settings string `json:"settings,omitempty"`
	// EstimatedLines are expected, and in no binary.
	EstimatedLines int `json:"estimatedLines,omitempty"`
	// Exclusions has each rule that the user asked for, and the markers if they left anything out.
	Exclusions []Exclusion `json:"exclusions,omitempty"`
}

// Sentences describes the use of inputs to people. It says nothing of what is 0.
func (u Used) Sentences() []string {
	var sentences []string
	if inputs := u.inputs(); len(inputs) > 0 {
		sentences = append(sentences, "Used "+strings.Join(inputs, ", ")+".")
	}
	if u.Shards > 0 {
		sentences = append(sentences, fmt.Sprintf("Added up the snapshots of %d shards.", u.Shards))
	}
	if u.Settings != "" {
		sentences = append(sentences, "Took settings from "+diag.Printable(u.Settings)+".")
	}
	add := func(n int, noun, format string) {
		if n > 0 {
			sentences = append(sentences, fmt.Sprintf(format, diag.Count(n, noun)))
		}
	}
	add(u.Unprofiled, "binary", "Counted as not covered the source files that are only in %s that did not run.")
	add(u.PassedOver, "binary", "Skipped %s whose source files are in the report already.")
	add(u.ToolchainFiles, "source file", "Left out %s of the toolchain and of dependencies; --all-files keeps them.")
	add(u.FilteredFiles, "source file", "Left out %s by --include and --exclude.")
	add(u.EstimatedLines, "line", "Estimated %s that --expect asks for and no binary has, and counted them as not covered.")
	var idleRules []string
	for _, exclusion := range u.Exclusions {
		if exclusion.IsEmpty() {
			idleRules = append(idleRules, exclusion.Rule)
		} else {
			sentences = append(sentences, exclusion.Sentence())
		}
	}
	if len(idleRules) > 0 {
		sentences = append(sentences, Exclusion{Rule: strings.Join(idleRules, " or ")}.Sentence())
	}
	add(u.FoundFiles, "source file", "Found %s elsewhere than recorded.")
	add(u.MissingFiles, "source file", "Could not read %s; --source-root or --map-path says where to look.")
	return sentences
}

// ForReviewers has only the sentences that bear on what the figures mean.
func (u Used) ForReviewers() []string {
	return Used{
		FilteredFiles:  u.FilteredFiles,
		EstimatedLines: u.EstimatedLines,
		Exclusions:     u.Exclusions,
		Settings:       u.Settings,
	}.Sentences()
}

// inputs has a phrase, such as "2 raw profiles", for each kind of input that was used.
func (u Used) inputs() []string {
	var phrases []string
	add := func(n int, noun string) {
		if n > 0 {
			phrases = append(phrases, diag.Count(n, noun))
		}
	}
	add(u.RawProfiles, "raw profile")
	add(u.MergedProfiles, "merged profile")
	add(u.GcovNotes, ".gcno file")
	add(u.GcovData, ".gcda file")
	add(u.Tracefiles, "LCOV file")
	add(u.Binaries, "binary")
	add(u.Objects, "object file")
	return phrases
}
