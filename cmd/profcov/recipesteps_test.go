package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/profcov/profcov/internal/render/rendertest"
	"github.com/profcov/profcov/internal/testkit"
)

// standIns replace the programs that would reach a service. $STORE holds what that service has.
var standIns = map[string]string{
	"clang++": `exec clang++-22 "$@"`,
	"gh": `case "$1 $2" in
"api repos/team/app/actions/artifacts?name=snapshot"*) jq -r "$4" "$STORE/artifacts.json" ;;
"run download") mkdir -p "$7" && cp "$STORE/$3/coverage.cov" "$7" ;;
"pr comment") cp "$5" "$STORE/comment-$3.md" ;;
*) exit 1 ;;
esac`,
	"curl": `while [ $# -gt 1 ]; do
	if [ "$1" = --output ]; then output=$2; fi
	shift
done
echo '{"message":"no"}' >"$output"
if [ "$1" != "api/projects/1/jobs/artifacts/main/raw/coverage.cov?job=coverage&job_token=good" ]; then
	printf 401
elif [ -f "$STORE/coverage.cov" ]; then
	cp "$STORE/coverage.cov" "$output" && printf 200
else
	printf 404
fi`,
}

// recipeProject has two tests. Its branch "topic" no longer calls second.
var recipeProject = map[string]string{
	"CMakeLists.txt": "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\nenable_testing()\n" +
		"add_executable(app app.cpp)\nadd_test(NAME first COMMAND app)\nadd_test(NAME second COMMAND app second)\n",
	"app.cpp": "int first() {\n  return 0;\n}\nint second() {\n  return 0;\n}\n" +
		"int main(int n, char **) {\n  return n == 1 ? first() : second();\n}\n",
	"Cargo.toml": "[package]\nname = \"app\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
	"src/lib.rs": "pub fn second() -> u8 {\n    0\n}\n#[test]\nfn one() {}\n#[test] fn two() { second(); }\n",
}

// fakeCI runs the jobs of recipes, each in a checkout of its own.
type fakeCI struct {
	t                 *testing.T
	origin, store     string
	tools, mainCommit string
}

func newFakeCI(t *testing.T) *fakeCI {
	testkit.Need(t, "git", "bash")
	ci := &fakeCI{t: t, origin: t.TempDir(), store: t.TempDir(), tools: t.TempDir()}
	for name, script := range standIns {
		must(t, os.WriteFile(filepath.Join(ci.tools, name), []byte("#!/bin/sh\n"+script+"\n"), 0o777))
	}
	for name, text := range recipeProject {
		writeFile(t, filepath.Join(ci.origin, name), []byte(text))
	}
	ci.mainCommit = strings.TrimSpace(shellIn(t, ci.origin)(`git init -q -b main
		git config user.name test; git config user.email test@example.com
		git add .; git commit -qm base; git checkout -qb topic
		sed -i.old '$d' CMakeLists.txt src/lib.rs; git commit -qam 'Drop a test'
		git rev-parse main`))
	return ci
}

// fakeJob is a checkout with the variables of a job.
type fakeJob struct {
	t      *testing.T
	folder string
	env    []string
}

func (ci *fakeCI) start(branch string, env ...string) *fakeJob {
	job := &fakeJob{t: ci.t, folder: ci.t.TempDir()}
	mustRun(ci.t, job.folder, "git", "clone", "-q", "--branch", branch, ci.origin, ".")
	path := "PATH=" + ci.tools + string(os.PathListSeparator) + os.Getenv("PATH")
	job.env = slices.Concat(os.Environ(), []string{path, "STORE=" + ci.store}, env)
	return job
}

// run runs a script as a runner does, and returns what it printed. It must end with that exit status.
func (j *fakeJob) run(status int, script string) string {
	j.t.Helper()
	command := exec.Command("bash", "-eo", "pipefail", "-c", script)
	command.Dir = j.folder
	command.Env = j.env
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		j.t.Fatalf("%s\nwant exit status %d, got %v:\n%s", script, status, err, output)
	}
	return string(output)
}

// stepsOf returns the script of each step of a workflow, by the step's name.
func stepsOf(t *testing.T, recipe string) map[string]string {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	must(t, yaml.Unmarshal([]byte(recipe), &workflow))
	steps := map[string]string{}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			steps[step.Name] = step.Run
		}
	}
	return steps
}

// listArtifacts has the service list one snapshot of main for each run.
func (ci *fakeCI) listArtifacts(runs ...fakeRun) {
	var artifacts []string
	for _, run := range runs {
		artifacts = append(artifacts, fmt.Sprintf(`{"expired": %t, "workflow_run": {"id": %d, "head_sha": %q, `+
			`"head_branch": "main", "repository_id": 1, "head_repository_id": %d}}`,
			run.isExpired, run.id, run.commit, 1+run.fork))
	}
	list := `{"artifacts": [` + strings.Join(artifacts, ",") + "]}"
	writeFile(ci.t, filepath.Join(ci.store, "artifacts.json"), []byte(list))
}

type fakeRun struct {
	id, fork  int
	commit    string
	isExpired bool
}

func TestGitHubRecipeRuns(t *testing.T) {
	testkit.Need(t, "cmake", "make", "clang++-22", "jq")
	ci := newFakeCI(t)
	steps := stepsOf(t, recipes(t, "GitHub Actions")[0])
	pull := ci.start("topic", "GITHUB_BASE_REF=main", "GITHUB_REPOSITORY=team/app", "PULL_REQUEST=7",
		"RUNNER_TEMP="+t.TempDir(), "GITHUB_STEP_SUMMARY=summary")
	pull.run(0, steps["Test"])

	unusable := []fakeRun{{id: 9, commit: ci.mainCommit, fork: 1}, {id: 8, commit: ci.mainCommit, isExpired: true}}
	for _, runs := range [][]fakeRun{nil, unusable} {
		ci.listArtifacts(runs...)
		rendertest.Contains(t, pull.run(0, steps["Fetch the baseline"]), "main has no snapshot")
		pull.run(0, steps["Report"])
	}

	push := ci.start("main")
	push.run(0, steps["Test"])
	push.run(0, `mkdir "$STORE/5"; cp coverage.cov "$STORE/5"`)
	// Only run 5 can be downloaded. It is first the newest, and then that of the merge base.
	for _, runs := range [][]fakeRun{{{id: 4}, {id: 5}}, {{id: 6}, {id: 5, commit: ci.mainCommit}}} {
		ci.listArtifacts(slices.Concat(unusable, runs)...)
		pull.run(0, steps["Fetch the baseline"])
	}
	rendertest.Contains(t, pull.run(3, steps["Report"]), "::warning file=app.cpp,line=4,endLine=6,")
	pull.run(0, steps["Comment"])
	rendertest.Contains(t, pull.run(0, `cmp summary "$STORE/comment-7.md"; cat summary`), "3 lines lost coverage")
}

func TestMatrixRecipeRuns(t *testing.T) {
	testkit.Need(t, "cmake", "make", "clang++-22")
	ci := newFakeCI(t)
	steps := stepsOf(t, recipes(t, "Scaling out")[0])
	for _, shard := range []string{"1", "2"} {
		job := ci.start("main", "SHARD="+shard)
		rendertest.Contains(t, job.run(0, steps["Test"]), " 6/9 ")
		job.run(0, `mkdir "$STORE/shard-$SHARD"; cp "shard-$SHARD.cov" "$STORE/shard-$SHARD"`)
	}
	job := ci.start("main")
	job.run(0, `cp -R "$STORE" shards`)
	job.run(0, steps["Add up"])
	job.run(0, "profcov report coverage.cov --strict --fail-under lines=100,regions=100,branches=100")
}

func TestGitLabRecipeRuns(t *testing.T) {
	testkit.Need(t, "cargo")
	ci := newFakeCI(t)
	var jobs map[string]struct{ Script []string }
	must(t, yaml.Unmarshal([]byte(recipes(t, "GitLab")[0]), &jobs))
	script := strings.Join(jobs["coverage"].Script, "\n")
	request := func(token string) *fakeJob {
		return ci.start("topic", "CI_MERGE_REQUEST_IID=7", "CI_MERGE_REQUEST_DIFF_BASE_SHA="+ci.mainCommit,
			"CI_MERGE_REQUEST_TARGET_BRANCH_SHA=", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main",
			"CI_API_V4_URL=api", "CI_PROJECT_ID=1", "CI_JOB_TOKEN="+token)
	}
	rendertest.Contains(t, request("good").run(0, script), "main has no snapshot")

	push := ci.start("main", "CI_MERGE_REQUEST_IID=")
	push.run(0, script)
	push.run(0, `cp coverage.cov "$STORE"`)
	usual := request("good")
	usual.run(3, script)
	rendertest.Contains(t, usual.run(0, "cat comment.md"), "| <code>src/lib.rs</code> | 3 | 1-3 |")
	rendertest.Contains(t, request("refused").run(1, script), "HTTP 401")
}
