package main

import "fmt"

// prepareQuestions leaves what some commands need in a workload: a snapshot with a test for each profile, a merged
// profile, the path of the largest source, and a diff that adds every line of that.
const prepareQuestions = `
inputs="profiles @objects.txt"
profcov report --all-files $inputs --per-test --save tests.cov --lcov all.info
profcov merge profiles -o all.profdata
sed -n "s/^SF://p" all.info | xargs ls -S | sed -n 1p >source.txt
git diff --no-index --no-prefix /dev/null "$(cat source.txt)" >change.patch || [ $? = 1 ]
rm all.info`

// everyCommand has each command, and each flag of report that starts another kind of work.
func everyCommand() []growthJob {
	const (
		inputs  = " profiles @objects.txt"
		source  = ` "$(cat source.txt)"`
		covArgs = " -instr-profile=all.profdata @objects.rsp"
	)
	return []growthJob{
		{name: "`report`, JSON, Cobertura and Markdown", command: ourReport + " --json - --cobertura out/x --markdown out/m"},
		{name: "`report --ignore`, all kinds", command: ourReport + " --ignore tests,asserts,unreachable,exceptions"},
		{name: "`report --diff`", command: ourReport + " --diff change.patch"},
		{name: "`report --per-test --save`", command: ourReport + " --per-test --save out/a.cov"},
		{name: "`report` from a snapshot", command: "profcov report --all-files tests.cov"},
		{name: "`report --baseline`", command: ourReport + " --baseline tests.cov"},
		{name: "`show`", command: "profcov show" + source + inputs},
		{name: "`gaps`", command: "profcov gaps --all-files" + inputs},
		{name: "`who`", command: "profcov who" + source + " tests.cov"},
		{name: "`tests --minimal`", command: "profcov tests --minimal --all-files tests.cov"},
		{name: "`doctor`", command: "profcov doctor" + inputs + " || [ $? = 1 ]"},
		{name: "`merge`", command: "profcov merge profiles -o out/p"},
		{name: "`hot`", command: "profcov hot" + inputs},
		{name: "`llvm-profdata overlap`", command: "profcov llvm-profdata overlap all.profdata all.profdata"},
		// In LLVM's JSON, each expansion repeats all regions of its function, which makes tens of gigabytes here.
		{name: "`llvm-cov export -skip-expansions`", command: "profcov llvm-cov export -skip-expansions" + covArgs},
		{name: "`llvm-cov show`", command: "profcov llvm-cov show" + covArgs},
	}
}

// measureCommands prints how many times as long each command takes when one thing in its input grows tenfold.
func measureCommands(folder string) {
	all := buildPairs(folder)
	pairs := []growthPair{all.profiles, all.binaries, all.runs, all.macros, all.templates, all.vectors, all.files}
	for _, pair := range pairs {
		shell(pair.small, prepareQuestions)
		shell(pair.large, prepareQuestions)
	}
	fmt.Println("| Command | Profiles | Binaries | Tiny profiles | Macros | Instantiations | Vectors | Functions | " +
		"On 1,000,000 functions |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|")
	for _, job := range everyCommand() {
		fmt.Printf("| %s ", job.name)
		var large cost
		for _, pair := range pairs {
			small := alternate(pair.small, 3, job.command)[0]
			large = measure(pair.large, job.command)
			fmt.Printf("| %.0f ", large.seconds/small.seconds)
		}
		fmt.Printf("| %v |\n", large)
	}
}
