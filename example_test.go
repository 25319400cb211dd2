package profcov_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"path"
	"regexp"
	"strings"

	"github.com/profcov/profcov"
)

func ExampleLoad() {
	coverage, err := profcov.Load(context.Background(), []string{"example"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for file := range coverage.Files() {
		for _, function := range file.Functions {
			fmt.Printf("%s ran %d times\n", function.Name, function.Count)
		}
		for _, line := range file.Lines {
			if line.Count == 0 {
				fmt.Printf("%s:%d never ran\n", path.Base(file.Path), line.Number)
			}
		}
	}
	fmt.Printf("%+v\n", coverage.Totals().Branches)
	// Output:
	// is_leap ran 2 times
	// days_in ran 24 times
	// main ran 1 times
	// calendar.c:10 never ran
	// {Covered:21 Total:26}
}

func ExampleCoverage_Write() {
	ctx := context.Background()
	const folder = "testdata/exclusion-markers"
	coverage, err := profcov.Load(ctx, []string{folder}, &profcov.LoadOptions{SourceRoot: folder})
	if err != nil {
		log.Fatal(err)
	}
	var lcov strings.Builder
	if err := coverage.Write(ctx, &lcov, profcov.FormatLCOV); err != nil {
		log.Fatal(err)
	}
	fmt.Println(regexp.MustCompile(`L[FH]:\d+`).FindAllString(lcov.String(), -1))
	// Output: [LF:4 LH:4]
}

func ExampleMerge() {
	var text strings.Builder
	profiles := []string{"example/calendar.profraw"}
	_, err := profcov.Merge(context.Background(), &text, profiles, &profcov.MergeOptions{Text: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Count(text.String(), "# Func Hash:"), "functions")
	// Output: 3 functions
}

func ExampleError() {
	_, err := profcov.Load(context.Background(), []string{"example/calendar", "absent.profraw"}, nil)
	if failed, is := errors.AsType[*profcov.Error](err); is {
		for _, d := range failed.Diagnostics {
			fmt.Println(d.Severity, d.Code)
		}
	}
	// Output:
	// error input-unreadable
	// error no-profile
}
