package config

// Exclusions say what, within the reported files, a team does not count. Package policy checks and applies them.
type Exclusions struct {
	// Ignore names kinds of code, such as "asserts".
	Ignore []string
	// Expect has globs of the sources that count even where no binary has them.
	Expect []string
	// Macros and Functions are globs of names.
	Macros, Functions []string
	// Lines and Branches are regular expressions for the text of a line. For Branches, the line itself stays.
	Lines, Branches []string
}
