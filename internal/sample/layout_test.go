package sample_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/profcov/profcov/internal/format/sampleprof"
	"github.com/profcov/profcov/internal/sample"
)

const withContexts = `[main]:100:1
 1: 60
 2: 40 parse:30 skip:10
[main:2 @ parse]:90:30
 1: 90
[serve:5 @ parse]:8:2
 1: 8
[idle:1 @ parse]:4:1
 3: 4
`

func TestConversionsLeaveTheirInputAsItIs(t *testing.T) {
	trimmed := func(trim sample.Trim) func(*sample.Profile) *sample.Profile {
		return func(p *sample.Profile) *sample.Profile { return p.Trimmed(trim) }
	}
	const warm = "[main]:100:1\n 1: 60\n 2: 40 parse:30 skip:10\n[main:2 @ parse]:90:30\n 1: 90\n"
	for name, test := range map[string]struct {
		from, want string
		convert    func(*sample.Profile) *sample.Profile
	}{
		"an inlined function becomes a call": {
			from:    "main:100:0\n 1: 7\n 2: parse:90\n  1: 30\n  2: 60\nparse:5:1\n 1: 5\n",
			want:    "parse:95:35\n 1: 35\n 2: 60\nmain:40:7\n 1: 7\n 2: 30 parse:30\n",
			convert: (*sample.Profile).Flattened,
		},
		"contexts are added up": {
			from:    withContexts,
			want:    "parse:102:33\n 1: 98\n 3: 4\nmain:100:1\n 1: 60\n 2: 40 parse:30 skip:10\n",
			convert: (*sample.Profile).Flattened,
		},
		"a context replaces its calls, if its caller has samples": {
			from:    withContexts,
			want:    "main:160:1\n 1: 60\n 2: 10 skip:10\n 2: parse:90\n  1: 90\nparse:12:3\n 1: 8\n 3: 4\n",
			convert: func(p *sample.Profile) *sample.Profile { return p.Nested(false) },
		},
		"cold contexts are dropped": {
			from:    withContexts,
			want:    warm,
			convert: trimmed(sample.Trim{ColdBelow: 10, Drop: true}),
		},
		"cold contexts that are warm together stay": {
			from:    withContexts,
			want:    warm + "[parse]:12:3\n 1: 8\n 3: 4\n",
			convert: trimmed(sample.Trim{ColdBelow: 10, Drop: true, Shorten: true, Frames: 1}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			file, err := sampleprof.Read([]byte(test.from))
			if err != nil {
				t.Fatal(err)
			}
			before := asText(t, file.Profile)
			if diff := cmp.Diff(test.want, asText(t, test.convert(file.Profile))); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			if diff := cmp.Diff(before, asText(t, file.Profile)); diff != "" {
				t.Errorf("the input changed:\n%s", diff)
			}
		})
	}
}

func asText(t *testing.T, p *sample.Profile) string {
	var text strings.Builder
	if err := sampleprof.WriteText(t.Context(), &text, p, false); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
