package source

import (
	"slices"
	"strings"

	"github.com/profcov/profcov/internal/cover"
)

// The macros of GoogleTest, Catch2 and doctest, without the prefixes that each may have.
var (
	// caseMacros come before the body of a test.
	caseMacros = strings.Fields(`TEST TEST_F TEST_P TYPED_TEST TYPED_TEST_P
		TEST_CASE TEST_CASE_METHOD TEST_CASE_FIXTURE TEST_CASE_CLASS TEST_CASE_PERSISTENT_FIXTURE
		TEST_CASE_TEMPLATE TEST_CASE_TEMPLATE_DEFINE SCENARIO SCENARIO_METHOD SCENARIO_CLASS SCENARIO_TEMPLATE
		TEMPLATE_TEST_CASE TEMPLATE_TEST_CASE_SIG TEMPLATE_TEST_CASE_METHOD TEMPLATE_TEST_CASE_METHOD_SIG
		TEMPLATE_PRODUCT_TEST_CASE TEMPLATE_PRODUCT_TEST_CASE_SIG TEMPLATE_PRODUCT_TEST_CASE_METHOD
		TEMPLATE_LIST_TEST_CASE TEMPLATE_LIST_TEST_CASE_METHOD`)
	// helperMacros define functions that register tests.
	helperMacros = strings.Fields(`TEST_ INSTANTIATE_TEST_SUITE_P INSTANTIATE_TEST_CASE_P
		INSTANTIATE_TYPED_TEST_SUITE_P REGISTER_TYPED_TEST_SUITE_P`)
	frameworkPrefixes = []string{"GTEST_", "CATCH_", "DOCTEST_"}
)

// TestCases returns, in order, the cases of C++ test frameworks, from the macro to the closing brace.
// Clang puts the helpers that a macro defines at its #define, so GoogleTest's definitions are among them.
func (s *File) TestCases() (spans []cover.Span) {
	if !s.isCFamily() || hasEnding(s.path, ".c") {
		return nil
	}
	isGoogleTest := strings.Contains(s.path, "/gtest")
	for at := 0; at < len(s.Tokens()); at++ {
		token := s.tokens[at]
		if token.Kind != Identifier || s.Text[token.Start] > 'Z' || s.word(at+1) != "(" {
			continue
		}
		name := s.word(at)
		for _, prefix := range frameworkPrefixes {
			name = strings.TrimPrefix(name, prefix)
		}
		last := cover.None
		switch {
		case !slices.Contains(caseMacros, name) && !slices.Contains(helperMacros, name):
		case token.InDirective && isGoogleTest && s.tokens[at-1].Kind == Directive:
			last = s.directiveEnd(at)
		case token.InDirective:
		case slices.Contains(helperMacros, name) && name != "TEST_":
			last = s.Closer(at + 1)
		default:
			last = s.bodyEnd(at + 1)
		}
		if last != cover.None {
			spans = append(spans, s.tokenSpan(at, last))
			at = last
		}
	}
	return spans
}

// directiveEnd returns the last token of the directive that has an index.
func (s *File) directiveEnd(at int) int {
	for at+1 < len(s.tokens) && s.tokens[at+1].InDirective && s.tokens[at+1].Kind != Directive {
		at++
	}
	return at
}

// bodyEnd returns the end of the block that follows a pair of parentheses, or cover.None.
func (s *File) bodyEnd(open int) int {
	at := s.Closer(open)
	if at == cover.None {
		return cover.None
	}
	for at++; at < len(s.tokens) && s.tokens[at].Kind == Comment; {
		at++
	}
	if s.word(at) != "{" {
		return cover.None
	}
	return s.Closer(at)
}
