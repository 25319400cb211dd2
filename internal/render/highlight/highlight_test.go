package highlight

import (
	"bytes"
	"testing"

	"github.com/profcov/profcov/internal/testkit"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"a.c", `if (x) n = 1.5e10; // "`, `kk         nnnnnn  cccc`},
		{"a.c", `int c = '"'; "\"" /*/*/`, `ttt     sss  ssss ccccc`},
		{"a.cpp", `R"x()")x" 1'000`, `sssssssss nnnnn`},
		{"a.rs", `/*/**/*/ r#"""# 'a' fn`, `cccccccc ssssss sss kk`},
		{"a.c", `"open`, `sssss`},
	} {
		got := Classify(c.path, []byte(c.text), nil)
		for i, kind := range got {
			got[i] = " ktsncd"[kind]
		}
		if string(got) != c.want {
			t.Errorf("\n%s\n%s, want\n%s", c.text, got, c.want)
		}
	}
}

func BenchmarkClassify(b *testing.B) {
	text := bytes.Repeat(testkit.Read(b, "releases/src/a.cpp"), 100)
	b.SetBytes(int64(len(text)))
	var kinds []Kind
	for b.Loop() {
		kinds = Classify("a.cpp", text, kinds)
	}
}
