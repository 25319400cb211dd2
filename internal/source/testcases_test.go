package source

import (
	"strings"
	"testing"

	"github.com/profcov/profcov/internal/cover"
)

// checkSpans takes one line in which « and » stand around what find should return.
func checkSpans(t *testing.T, name, marked string, find func(*File) []cover.Span) {
	t.Helper()
	text := strings.NewReplacer("«", "", "»", "").Replace(marked)
	var got strings.Builder
	done := 0
	for _, span := range find(readText(t, name, text)) {
		start := max(int(span.Start.Column())-1, 0)
		end := int(span.End.Column()) - 1
		got.WriteString(text[done:start] + "«" + text[start:end] + "»")
		done = end
	}
	got.WriteString(text[done:])
	if got.String() != marked {
		t.Errorf("%s:\n got %s\nwant %s", name, &got, marked)
	}
}

func TestTestCases(t *testing.T) {
	for _, c := range []struct{ name, marked string }{
		{"a.cc", `«TEST_F(A, B) /* c */ { f("}"); }» int f() {}`},
		{"a.cc", `«CATCH_TEST_CASE("a)", "[b]") { if (x) {} }» «DOCTEST_SCENARIO("s") {}»`},
		{"a.cc", `«INSTANTIATE_TEST_SUITE_P(A, B, Values(1))»; void g() {}`},
		{"a.cc", `void f() { if (TEST(x)) { g(); } TEST(y); }`},
		{"a.cc", `MY_TEST(A, B) {} auto s = "TEST(A, B) {}"; // TEST(A, B) {}`},
		{"a.cc", `TEST(A, B) { unclosed(`},
		{"a.c", `TEST(a) {}`},
		{"a.h", `#define TEST(bit) { check(bit); }`},
		{"gtest.h", `#define «TEST_P(a, b) class a##b {}»`},
	} {
		checkSpans(t, c.name, c.marked, (*File).TestCases)
	}
}
