package formats

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// github-action-benchmark keeps its history in data.js, as JSON behind an assignment.

var (
	gabStart   = regexp.MustCompile(`^\s*window\.BENCHMARK_DATA\s*=`)
	gabGoName  = regexp.MustCompile(`^Benchmark(\S*)(?: \((\S+)\))?( - \S+)?$`)
	gabProcs   = regexp.MustCompile(`(\d+) procs`)
	gabSamples = regexp.MustCompile(`(\d+) samples|rounds: (\d+)`)
)

func isGAB(head []byte) bool {
	return gabStart.Match(head) || hasKeys(`"lastUpdate"`, `"benches"`)(head)
}

// gabBench is part of a run's uid as fmt prints it, so its fields and their order stay as they are.
type gabBench struct {
	Name, Unit, Extra string
	Value             number
	Range             word
}

type gabEntry struct {
	Commit  struct{ ID, Message, Timestamp string }
	Date    int64
	Tool    string
	Benches gabBenches
	offset  int64
}

type gabBenches struct{ chunks[gabBench] }

func (list *gabBenches) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	err := eachItem(dec, func() error {
		var bench gabBench
		err := json.UnmarshalDecode(dec, &bench)
		list.add(bench)
		return err
	})
	list.last = slices.Clone(list.last) // without the room to grow
	return err
}

// gabSuite is held until the file ends, since suites are stored in the order of their names.
type gabSuite []*gabEntry

func (suite *gabSuite) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	return eachItem(dec, func() error {
		entry := &gabEntry{offset: nextOffset(dec)}
		*suite = append(*suite, entry)
		return json.UnmarshalDecode(dec, entry)
	})
}

type gabFile struct {
	RepoURL string
	Entries map[string]gabSuite
}

func readGAB(s *source) error {
	head, err := s.head()
	if err != nil {
		return err
	}
	s.banner = len(gabStart.Find(head))
	return s.documents(jsonDialect{script: true}, decodeEach(func(file gabFile) error {
		seen, repoURL := map[string]int{}, git.WebURL(file.RepoURL)
		for _, suite := range slices.Sorted(maps.Keys(file.Entries)) {
			for i, entry := range file.Entries[suite] {
				file.Entries[suite][i] = nil // its memory can go to the runs
				if entry.Benches.len() == 0 {
					s.warnf(0, "entry %d of %s has no benches, and was left out", i+1, suite)
				}
				run := s.newRun()
				run.RepoURL, run.UID = repoURL, entry.uid(suite, seen)
				if err := entry.store(run, suite); err != nil {
					return err
				}
			}
		}
		return nil
	}))
}

// uid is a digest of an entry's own content, so a history that has grown adds only what is new.
// Entries that are alike are told apart by their count in seen.
func (e *gabEntry) uid(suite string, seen map[string]int) string {
	digest := sha256.New()
	e.spell(digest, suite)
	content := string(digest.Sum(nil))
	seen[content]++
	_, _ = fmt.Fprint(digest, seen[content])
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// spell writes an entry to a digest. Stored uids depend on every byte.
func (e *gabEntry) spell(digest hash.Hash, suite string) {
	_, _ = fmt.Fprintf(digest, "%s{%v %d %s [", suite, e.Commit, e.Date, e.Tool)
	separator := ""
	for bench := range e.Benches.all() {
		_, _ = fmt.Fprint(digest, separator, bench)
		separator = " "
	}
	_, _ = fmt.Fprint(digest, "]}")
}

// store fills in the entry's run, and emits it.
func (e *gabEntry) store(run *builder, suite string) error {
	s := run.source
	defer s.enter(e.offset)()
	run.Commit, run.CommitTime = e.Commit.ID, s.when(e.Commit.Timestamp)
	run.Subject, _, _ = strings.Cut(e.Commit.Message, "\n")
	run.StartedAt = run.CommitTime
	if e.Date > 0 {
		run.StartedAt = time.UnixMilli(e.Date)
	}
	run.Env.Set("tool", e.Tool)
	run.Results = make([]schema.Result, 0, e.Benches.len())
	for bench := range e.Benches.all() {
		if err := cmp.Or(s.stopped(), run.admit(0, schema.Series{}, suite, bench.Name, bench.Unit)); err != nil {
			return err
		}
		bench.add(run, suite, e.Tool)
	}
	return run.finish()
}

func (b gabBench) add(run *builder, suite, tool string) {
	series := schema.Series{Benchmark: b.Name, Params: schema.NoParams}
	statistic := "mean"
	// Of a Go line with several metrics, the first row holds the rest in its unit.
	unit, rest, _ := strings.Cut(b.Unit, "\t")
	switch parts := gabGoName.FindStringSubmatch(b.Name); {
	case tool == "go" && parts != nil:
		series = goNamed(parts[1], parts[2], 1)
		if procs := gabProcs.FindStringSubmatch(b.Extra); procs != nil {
			series.Threads, _ = strconv.Atoi(procs[1])
		}
	case tool == "googlecpp":
		name, aggregate := cutAggregate(b.Name)
		series, statistic = GoogleBenchmarkSeries(name), cmp.Or(aggregate, statistic)
	}
	params := series.Params.Labels()
	params["suite"] = suite
	series.Params = params.Params()
	m, _ := metricOf(unit)
	if better, stated := map[string]schema.Better{"customBiggerIsBetter": schema.Higher, "customSmallerIsBetter": schema.Lower}[tool]; stated {
		m.name, m.better = cmp.Or(m.name, "value"), better
	}
	if unit == "" {
		m.name, m.unit = "value", "unknown"
	}
	if _, summarises := aggregateNames[statistic]; !summarises {
		return
	}
	if !b.Value.known { // one bad entry must not lock a whole history out
		run.source.warnf(0, "%s at %s: its value is not a number, and was left out", b.Name, vocab.ShortCommit(run.Commit))
		return
	}
	run.aggregate(series, m, statistic, b.Value)
	r := run.result(series, m)
	// The range is a deviation, an error or a spread by turns, and not always in the value's unit.
	detail(r, "range", string(b.Range))
	detail(r, "extra", b.Extra)
	if count := gabSamples.FindStringSubmatch(b.Extra); count != nil {
		attrs(r).ReportedCount, _ = strconv.ParseInt(count[1]+count[2], 10, 64)
	}
	for pair := range slices.Chunk(strings.Fields(rest), 2) {
		more, _ := metricOf(pair[len(pair)-1])
		run.aggregate(series, more, "mean", object{"": word(pair[0])}.number(""))
	}
}
