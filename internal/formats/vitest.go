package formats

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchdb/benchdb/schema"
)

// Vitest runs Tinybench, and has had three ways to write its tasks.

func vitestFormat() format {
	claims := anyPath("files [] groups [] benchmarks", "testResults [] assertionResults [] benchmarks", "testResults * [] hz")
	return format{
		name: "vitest", isFresh: true, json: &jsonForm{claims, oneRun(vitestFile.add)},
		unreadable: &unreadableForm{
			regexp.MustCompile(`name +hz +min +max +mean| BENCH +Summary`),
			"give it --outputJson FILE, or from version 5 on --reporter=json",
		},
	}
}

type vitestFile struct {
	Files []struct {
		Groups []struct {
			FullName   string
			Benchmarks []tinybenchTask
		}
	}
	TestResults vitestResults
}

// vitestResults is a list of files' tests, or in the oldest form an object of suites.
type vitestResults struct {
	suites map[string][]tinybenchTask
	files  []struct {
		Name             string
		AssertionResults []vitestTest
	}
}

type vitestTest struct {
	FullName, Status string
	FailureMessages  []string
	Benchmarks       []struct {
		Name  string
		Tasks []tinybenchTask
	}
}

func (r *vitestResults) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	if dec.PeekKind() == '{' {
		return json.UnmarshalDecode(dec, &r.suites)
	}
	return json.UnmarshalDecode(dec, &r.files)
}

func (file vitestFile) add(run *builder) error {
	addAll := func(group string, tasks []tinybenchTask) {
		for _, task := range tasks {
			task.add(run, group+" > "+task.Name)
		}
	}
	for _, f := range file.Files {
		for _, group := range f.Groups {
			addAll(group.FullName, group.Benchmarks)
		}
	}
	for _, suite := range slices.Sorted(maps.Keys(file.TestResults.suites)) {
		addAll(suite, file.TestResults.suites[suite])
	}
	for _, f := range file.TestResults.files {
		base := baseName(f.Name) // the rest differs from one checkout to the next
		for _, test := range f.AssertionResults {
			for _, group := range test.Benchmarks {
				addAll(base+" > "+group.Name, group.Tasks)
			}
			if test.Status == "failed" {
				cause, _, _ := strings.Cut(strings.Join(test.FailureMessages, "\n"), "\n")
				run.mark(run.row(0, schema.Series{Benchmark: base + " > " + test.FullName}, nil), schema.Failed, cause)
			}
		}
	}
	return run.err
}
