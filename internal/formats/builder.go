package formats

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// builder gathers one run. Rows with one identity become one result.
type builder struct {
	schema.Record
	source *source
	index  map[uint64]int // of each result, by its series' hash: a series as the key would double the run's memory
	err    error          // the first fault
	rows   rows
	// forgives says that a figure which cannot be true is left out, since it must not lock a whole history out.
	forgives bool
	// verbatim says that benchdb wrote the results, and so has settled their statuses.
	verbatim bool
}

func (s *source) newRun() *builder {
	return &builder{Record: schema.Record{Run: schema.Run{Env: schema.Labels{}}}, source: s, index: map[uint64]int{}}
}

// problem returns the series of a benchmark. Params named impl and backend go to their own fields.
func problem(benchmark string, params schema.Labels) schema.Series {
	s := schema.Series{Benchmark: benchmark, Impl: params["impl"], Backend: vocab.CanonicalBackend(params["backend"])}
	delete(params, "impl")
	delete(params, "backend")
	s.Params = params.Params()
	return s
}

var seriesSeed = maphash.MakeSeed()

// find returns the place of a series among the results, or else the key that is free for it.
func (b *builder) find(series schema.Series) (i int, key uint64, found bool) {
	for key = maphash.Comparable(seriesSeed, series); ; key++ {
		if i, found = b.index[key]; !found || b.Results[i].Series == series {
			return i, key, found
		}
	}
}

// at returns the place of a series' metric among the results, adding it if it is new.
func (b *builder) at(series schema.Series, m metric) int {
	series.Metric, series.Unit = m.name, m.unit
	i, key, ok := b.find(series)
	if !ok {
		if series.Benchmark == "" {
			b.fault(0, "a result has no name")
		}
		i, b.index[key] = len(b.Results), len(b.Results)
		b.Results = append(b.Results, schema.Result{Series: series, Better: m.better, Status: schema.OK})
	}
	return i
}

// result is like at. The pointer is valid until the next result is added.
func (b *builder) result(series schema.Series, m metric) *schema.Result {
	i := b.at(series, m)
	return &b.Results[i]
}

func (b *builder) fault(line int, format string, args ...any) {
	if b.err == nil {
		b.err = b.source.errorf(line, format, args...)
	}
}

// usable reports whether a value, in base units, can be kept. A time that is
// no time spoils the file; any other figure that is no number is left out.
func (b *builder) usable(line int, benchmark string, m metric, value float64) bool {
	switch isNegative := value < 0 && cannotBeNegative(m); {
	case isNegative && b.forgives:
		b.source.warnf(line, "%s at %s: its %s is negative, and was left out", benchmark, vocab.ShortCommit(b.Commit), m.name)
	case m.name == schema.MetricTime && !(schema.Finite(value) && value >= 0):
		b.fault(line, "%s: its time is missing, negative or not a number", benchmark)
	case isNegative:
		b.fault(line, "%s: its %s is negative", benchmark, m.name)
	case !schema.Finite(value):
		b.source.warnf(line, "%s: %s is not a finite number, and was left out", benchmark, m.name)
	default:
		return true
	}
	return false
}

// durationName matches times that something took. Others, such as a drift, may be negative.
var durationName = regexp.MustCompile(`(?i)(^|_)time(_cold)?$|latency|duration|elapsed|^(ttft|tpot|itl)$`)

func cannotBeNegative(m metric) bool {
	return m.name == schema.MetricThroughput || m.unit == schema.Nanoseconds && durationName.MatchString(m.name)
}

// sample adds a raw sample whose value is in the file's own unit.
func (b *builder) sample(series schema.Series, m metric, value number, iterations int64, round int) {
	if x := value.times(m.scale); b.usable(0, series.Benchmark, m, x) {
		r := b.result(series, m)
		r.Samples = append(r.Samples, schema.Sample{Value: x, Iterations: max(iterations, 0), Round: int32(round)})
	}
}

// nextRound returns the number of the round after a series' last.
func (b *builder) nextRound(series schema.Series, m metric) int {
	series.Metric, series.Unit = m.name, m.unit
	if i, _, ok := b.find(series); ok && len(b.Results[i].Samples) > 0 {
		return int(b.Results[i].Samples[len(b.Results[i].Samples)-1].Round) + 1
	}
	return 0
}

// aggregateNames maps what files call a statistic to its place in [schema.Summary.Fields].
var aggregateNames = map[string]int{
	"min": 0, "median": 1, "p50": 1, "p90": 2, "p95": 3, "p99": 4, "max": 5,
	"mean": 6, "avg": 6, "average": 6, "stddev": 7, "stdev": 7, "std": 7, "sd": 7, "cv": 8,
}

// aggregate keeps a statistic that the file gives, if it is one that a summary has.
func (b *builder) aggregate(series schema.Series, m metric, name string, value number) {
	field, known := aggregateNames[name]
	if name == "cv" {
		m.scale = 1
	}
	if !known || !value.known || !b.usable(0, series.Benchmark, m, value.times(m.scale)) {
		return
	}
	r := b.result(series, m)
	if r.Reported == nil {
		r.Reported = schema.NewReported()
	}
	*r.Reported.Fields()[field] = value.times(m.scale)
}

// summary keeps those of a file's statistics that a summary has, and how many samples are behind them.
func (b *builder) summary(series schema.Series, m metric, count number, figures map[string]number) {
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		b.aggregate(series, m, name, figures[name])
	}
	if r := b.existing(series, m); r != nil && len(r.Samples) == 0 && count.value > 0 {
		attrs(r).ReportedCount = int64(count.value)
	}
}

// existing is like result, but adds none.
func (b *builder) existing(series schema.Series, m metric) *schema.Result {
	series.Metric, series.Unit = m.name, m.unit
	if i, _, found := b.find(series); found {
		return &b.Results[i]
	}
	return nil
}

// describe gives a result a detail, if it has a value.
func (b *builder) describe(series schema.Series, m metric, key, value string) {
	if r := b.existing(series, m); r != nil {
		detail(r, key, value)
	}
}

// attrs returns a result's attributes, for filling in.
func attrs(r *schema.Result) *schema.Attrs {
	if r.Attrs == nil {
		r.Attrs = &schema.Attrs{}
	}
	return r.Attrs
}

func detail(r *schema.Result, key, value string) {
	if value == "" {
		return
	}
	if attrs(r).Details == nil {
		r.Attrs.Details = schema.Labels{}
	}
	r.Attrs.Details[key] = value
}

// mark records that a benchmark failed, or was not run.
func (b *builder) mark(series schema.Series, status schema.Status, note string) {
	b.markMetric(series, wallTime(1), status, note)
}

func (b *builder) markMetric(series schema.Series, m metric, status schema.Status, note string) {
	if r := b.result(series, m); !r.Status.Broken() {
		r.Status = status
		r.Note = cmp.Or(strings.TrimSpace(note), fmt.Sprintf("%s, for no stated reason", status))
	}
}

// finish emits the run. Raw samples outrank aggregates of them.
func (b *builder) finish() error {
	b.index, b.source.cursor.path = nil, nil
	b.spreadFailures()
	b.tellRowsApart()
	for i := range b.Results {
		switch r := &b.Results[i]; {
		case len(r.Samples) > 0:
			r.Reported = nil
		case r.Reported != nil && r.Status == schema.OK && isOnlySpread(r.Reported.Summary):
			r.Status, r.Note = schema.Skipped, "the file gives its spread, and no figure"
			b.source.warnf(0, "%s: %s", r.Name(), r.Note)
		case r.Reported != nil && !schema.Finite(r.Reported.CV):
			r.Reported.CV = stats.Relative(r.Reported.Mean, r.Reported.Stddev)
		case r.Reported == nil && r.Status == schema.OK:
			b.fault(0, "%s has no value", r.Name())
		}
	}
	if b.err != nil {
		return b.err
	}
	return b.source.emit(b.Record)
}

func isOnlySpread(s schema.Summary) bool {
	return !slices.ContainsFunc([]float64{s.Mean, s.Min, s.P50, s.P90, s.P95, s.P99, s.Max}, schema.Finite)
}

// runs gathers several runs by a key, in order of first appearance.
type runs struct {
	source *source
	byKey  map[string]*builder
	list   []*builder
	// exact has the metrics that the file calls so, wherever in it that is said.
	exact map[string]bool
	// better has the directions that it states in the same way.
	better map[string]schema.Better
}

func (s *source) newRuns() *runs {
	return &runs{source: s, byKey: map[string]*builder{}, exact: map[string]bool{}, better: map[string]schema.Better{}}
}

func (r *runs) get(key ...string) (b *builder, isNew bool) {
	joined := strings.Join(key, "\x00")
	b = r.byKey[joined]
	if b != nil {
		return b, false
	}
	b = r.source.newRun()
	r.byKey[joined], r.list = b, append(r.list, b)
	return b, true
}

func (r *runs) finish() error {
	for _, b := range r.list {
		for i := range b.Results {
			b.Results[i].Better = cmp.Or(r.better[b.Results[i].Metric], b.Results[i].Better)
			if r.exact[b.Results[i].Metric] {
				attrs(&b.Results[i]).Exact = true
			}
		}
		if err := b.finish(); err != nil {
			return err
		}
	}
	return nil
}

// spreadFailures gives every metric of a case that failed its status. What it measured before it crashed is no result.
func (b *builder) spreadFailures() {
	caseOf := func(s schema.Series) schema.Series {
		s.Metric, s.Unit = "", ""
		return s
	}
	failures := map[schema.Series]*schema.Result{}
	for i, r := range b.Results {
		if r.Status.Broken() && r.Metric == schema.MetricTime && !b.verbatim {
			failures[caseOf(r.Series)] = &b.Results[i]
		}
	}
	for i := 0; i < len(b.Results) && len(failures) > 0; i++ {
		r := &b.Results[i]
		if failure := failures[caseOf(r.Series)]; failure != nil && r.Status == schema.OK && r.Metric != vocab.ErrorRate {
			r.Status, r.Note = failure.Status, failure.Note
		}
	}
}

// oneRun returns the reader of a JSON file in which each value is a run, and is small enough to hold whole.
func oneRun[T any](add func(T, *builder) error) func(*source) error {
	return func(s *source) error {
		return decodeAll(s, func(file T) error {
			run := s.newRun()
			if err := add(file, run); err != nil {
				return err
			}
			return run.finish()
		})
	}
}
