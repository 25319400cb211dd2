package source

// This file finds the cases of C++ test frameworks.

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// The macros of GoogleTest, Catch2 and doctest, without the prefixes that each may have.
var (
	// caseMacros come before the body of a test.
	caseMacros = strings.Fields(`TEST TEST_ TEST_F TEST_P TYPED_TEST TYPED_TEST_P
		TEST_CASE TEST_CASE_METHOD TEST_CASE_FIXTURE TEST_CASE_CLASS TEST_CASE_PERSISTENT_FIXTURE
		TEST_CASE_TEMPLATE TEST_CASE_TEMPLATE_DEFINE SCENARIO SCENARIO_METHOD SCENARIO_CLASS SCENARIO_TEMPLATE
		TEMPLATE_TEST_CASE TEMPLATE_TEST_CASE_SIG TEMPLATE_TEST_CASE_METHOD TEMPLATE_TEST_CASE_METHOD_SIG
		TEMPLATE_PRODUCT_TEST_CASE TEMPLATE_PRODUCT_TEST_CASE_SIG TEMPLATE_PRODUCT_TEST_CASE_METHOD
		TEMPLATE_LIST_TEST_CASE TEMPLATE_LIST_TEST_CASE_METHOD`)
	// helperMacros have no body after them, and define functions that register tests.
	helperMacros = strings.Fields(`INSTANTIATE_TEST_SUITE_P INSTANTIATE_TEST_CASE_P
		INSTANTIATE_TYPED_TEST_SUITE_P REGISTER_TYPED_TEST_SUITE_P`)
	frameworkPrefixes = []string{"GTEST_", "CATCH_", "DOCTEST_"}
)

// TestCases returns, in order, the cases of C++ test frameworks, from the macro to the closing brace.
// Clang puts the helpers that a macro defines at its #define, so GoogleTest's definitions are among them.
func (s *File) TestCases() (spans []cover.Span) {
	if !s.isCFamily() || hasEnding(s.path, ".c") {
		return nil
	}
	for at := 0; at < len(s.Tokens()); at++ {
		last := s.testCaseEnd(at)
		if last != cover.None {
			spans = append(spans, s.tokenSpan(at, last))
			at = last
		}
	}
	return spans
}

// testCaseEnd returns the last token of the case or helper whose macro is at an index, or cover.None.
func (s *File) testCaseEnd(at int) int {
	token := s.tokens[at]
	startsWithCapital := token.Kind == Identifier && s.Text[token.Start] <= 'Z'
	if !startsWithCapital || s.word(at+1) != "(" {
		return cover.None
	}
	name := s.word(at)
	for _, prefix := range frameworkPrefixes {
		name = strings.TrimPrefix(name, prefix)
	}
	isCase := slices.Contains(caseMacros, name)
	if !isCase && !slices.Contains(helperMacros, name) {
		return cover.None
	}
	switch {
	case token.InDirective && s.tokens[at-1].Kind == Directive && strings.Contains(s.path, "/gtest"):
		return s.directiveEnd(at)
	case token.InDirective:
		return cover.None
	case isCase:
		return s.bodyEnd(at + 1)
	}
	return s.Closer(at + 1)
}

// directiveEnd returns the last token of the directive that holds the token at an index.
func (s *File) directiveEnd(at int) int {
	for at+1 < len(s.tokens) && s.tokens[at+1].InDirective && s.tokens[at+1].Kind != Directive {
		at++
	}
	return at
}

// bodyEnd returns the end of the block that follows a pair of parentheses, or cover.None.
func (s *File) bodyEnd(open int) int {
	closer := s.Closer(open)
	if closer == cover.None {
		return cover.None
	}
	body := s.nextCode(closer)
	if s.word(body) != "{" {
		return cover.None
	}
	return s.Closer(body)
}

// nextCode returns the first index after one that has no comment, or the number of tokens.
func (s *File) nextCode(at int) int {
	at++
	for at < len(s.tokens) && s.tokens[at].Kind == Comment {
		at++
	}
	return at
}
