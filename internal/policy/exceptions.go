package policy

import (
	"slices"

	"github.com/profcov/profcov/internal/cover"
	"github.com/profcov/profcov/internal/source"
)

func newExceptionsRule() rule {
	find := func(s *Subject, cut *Cut) {
		markExceptionBranches(s, cut, func(uint32) bool { return true })
		// GCC puts the clean-up of a scope on its closing brace. Any other line is code that someone wrote.
		for _, line := range s.Lines {
			if line.NeedsException && s.Text != nil && onlyCloses(wordsOn(s.Text, line.Number)) {
				cut.Lines(line.Number, line.Number)
			}
		}
	}
	return rule{find: find, withoutText: true}
}

// markExceptionBranches marks, on some lines, the branches that GCC adds for exceptions.
func markExceptionBranches(s *Subject, cut *Cut, isWanted func(line uint32) bool) {
	hasAny := slices.ContainsFunc(s.Outcomes, func(o cover.Outcome) bool { return o.Exception != cover.NoException })
	if !hasAny {
		return
	}
	for i, outcome := range s.Outcomes {
		line := outcome.Start.Line()
		if outcome.Origin != cover.FromGcov || !isWanted(line) {
			continue
		}
		words := wordsOn(s.Text, line)
		catch := slices.Index(words, "catch")
		switch {
		case outcome.Exception == cover.Throws, outcome.Exception == cover.Returns:
			cut.Outcome(i)
		case catch >= 0 && slices.ContainsFunc(words[catch:], decides):
			// A handler on the line of its catch has branches of its own, which cannot be told from the compiler's.
		case outcome.Exception == cover.Unwinds, catch >= 0 && !slices.ContainsFunc(words, decides):
			// What is left on the line of a catch is the choice among handlers.
			cut.Outcome(i)
		}
	}
}

func decides(word string) bool {
	return slices.Contains([]string{"if", "for", "while", "switch", "?", "|", "&&"}, word)
}

func onlyCloses(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return word != "}" && word != ";" && word != ")" })
}

// wordsOn returns the tokens of a line without its comments, and with && as one. The text may be nil.
func wordsOn(text *source.File, line uint32) []string {
	if text == nil || line == 0 || int(line) > text.Len() {
		return nil
	}
	var words []string
	start := text.Start(line)
	for _, token := range text.Tokens()[text.TokenFrom(start):] {
		word := string(text.Spelling(token))
		switch last := len(words) - 1; {
		case int(token.Start) >= start+len(text.Line(line)):
			return words
		case word == "&" && last >= 0 && words[last] == "&":
			words[last] = "&&"
		case token.Kind != source.Comment:
			words = append(words, word)
		}
	}
	return words
}
