package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/verdict"
)

// Comparison is two sides, series by series, with the largest changes first.
type Comparison struct {
	Base, New string
	Rows      []CompareRow
	Warnings  []string
}

// CompareRow is one series of a comparison.
type CompareRow struct {
	*Series
	Better              schema.Better
	BaseValue, NewValue float64
	// BaseUnits and NewUnits count the independent rounds or runs.
	BaseUnits, NewUnits int
	MinEffect           float64
	// NewlyFailed says that it fails now, and did not before.
	NewlyFailed bool
	verdict.Outcome
}

// Judged reports whether both sides measured the series.
func (r CompareRow) Judged() bool { return r.BaseUnits > 0 && r.NewUnits > 0 }

// Histories are series' values in earlier runs, by series id.
type Histories map[int64][]float64

// historyRuns is how far back the noise is looked for.
const historyRuns = 30

// Histories returns the recent history of base's series, without the runs of next.
func (db DB) Histories(ctx context.Context, base, next *Side) (Histories, error) {
	var machines []string
	var series []*Series
	for _, m := range base.series {
		if series = append(series, m.Series); !slices.Contains(machines, m.Machine) {
			machines = append(machines, m.Machine)
		}
	}
	left := []int64{0}
	for _, r := range next.runs {
		left = append(left, r.ID)
	}
	histories := Histories{}
	// Most often the last runs hold every series. Only those that they lack are looked for further back.
	for _, limit := range []int{historyRuns, 20 * historyRuns} {
		c := all(db.runConditions(ctx, Filter{Machines: machines}))
		ids, err := db.ids(ctx, fmt.Sprintf("SELECT u.run_id FROM runs u WHERE %s AND u.run_id NOT IN %s ORDER BY u.started_at DESC, u.recorded_at DESC LIMIT %d",
			c.sql, store.IDList(left), limit*max(1, len(machines))), c.args)
		if err != nil {
			return nil, err
		}
		slices.Reverse(ids)
		if err := db.recentValues(ctx, ids, series, limit == historyRuns, histories); err != nil || len(ids) < limit {
			return histories, err
		}
		if series = slices.DeleteFunc(series, func(s *Series) bool { return len(histories[s.ID]) >= historyRuns/2 }); len(series) == 0 {
			break
		}
	}
	return histories, nil
}

// Compare judges next against base.
func Compare(base, next *Side, histories Histories, rules Rules, o verdict.Options) (*Comparison, error) {
	c := &Comparison{Base: base.Name, New: next.Name, Warnings: differences(base, next)}
	var cases []verdict.Case
	var judged []int
	for _, p := range pairUp(base, next) {
		m := cmp.Or(p.next, p.base)
		row := CompareRow{Series: m.Series, BaseValue: math.NaN(), NewValue: math.NaN()}
		row.MinEffect, row.Better = rules(m.Series, m.better, verdict.DefaultMinEffect)
		row.Change, row.SuiteChange = stats.Bare(math.NaN()), math.NaN()
		if p.base.ok() {
			row.BaseValue, row.BaseUnits = p.base.Level, len(p.base.Units)
		}
		if p.next.ok() {
			row.NewValue, row.NewUnits = p.next.Level, len(p.next.Units)
		}
		switch {
		case p.failure != nil:
			row.Verdict, row.Note, row.NewlyFailed = verdict.Failed, p.failure.note, p.base == nil || !p.base.status.Broken()
		case row.Judged():
			k := verdict.Case{
				Base: p.base.Side, New: p.next.Side, Better: row.Better, MinEffect: row.MinEffect, History: histories[p.base.ID],
				Suite: m.Machine + "\x00" + m.Metric + "\x00" + m.Unit, Countable: countable(p.base, p.next),
			}
			if o.Paired {
				if k.Base.Units, k.New.Units = p.base.rounds, p.next.rounds; len(p.base.rounds) != len(p.next.rounds) {
					return nil, fmt.Errorf("--paired needs as many rounds on each side, but %s has %d and %d", m.Name(), len(p.base.rounds), len(p.next.rounds))
				}
			}
			cases, judged = append(cases, k), append(judged, len(c.Rows))
		case p.next.ok():
			row.Verdict = verdict.Added
		case !p.base.ok():
			continue // measured on neither side
		case p.next != nil:
			row.Verdict, row.Note = verdict.Removed, string(p.next.status)+": "+p.next.note
		default:
			row.Verdict = verdict.Removed
		}
		c.Rows = append(c.Rows, row)
	}
	for i, outcome := range verdict.Judge(cases, o) {
		c.Rows[judged[i]].Outcome = outcome
	}
	slices.SortStableFunc(c.Rows, func(a, b CompareRow) int { return cmp.Compare(b.size(), a.size()) })
	return c, nil
}

// size orders rows: failures, then changes by their ratio, then what came and went.
func (r CompareRow) size() float64 {
	switch {
	case r.Verdict == verdict.Failed:
		return math.Inf(1)
	case !r.Judged():
		return -1
	case !(r.Change.Value > -1):
		return math.MaxFloat64
	}
	return math.Abs(math.Log1p(r.Change.Value))
}

func (m *measured) ok() bool { return m != nil && m.status == schema.OK }

// countable says whether equal samples are exact. A lone one is, only of allocations.
func countable(base, next *measured) bool {
	allocations := strings.HasPrefix(base.Metric, "alloc")
	timed := strings.Contains(base.Unit, schema.Nanoseconds) || strings.HasSuffix(base.Unit, "/s") || base.Unit == "unknown"
	return allocations || !timed && min(base.samples, next.samples) > 1
}

type pair struct{ base, next, failure *measured }

// pairUp matches the sides' series. A field that has one value on each side
// need not have the same one: the machine and the device, and for ab the names too.
func pairUp(base, next *Side) []pair {
	fields := []func(*schema.Series) *string{
		func(s *schema.Series) *string { return &s.Machine }, func(s *schema.Series) *string { return &s.Device },
	}
	if !slices.ContainsFunc(slices.Concat(base.runs, next.runs), func(r *schema.Run) bool { return r.Source != "ab" }) {
		fields = append(fields, func(s *schema.Series) *string { return &s.Impl }, func(s *schema.Series) *string { return &s.Benchmark })
	}
	fields = slices.DeleteFunc(fields, func(field func(*schema.Series) *string) bool {
		return len(base.distinct(field)) > 1 || len(next.distinct(field)) > 1
	})
	key := func(m *measured) schema.Series {
		k := m.Series.Series
		for _, field := range fields {
			*field(&k) = ""
		}
		return k
	}
	// Go does not say at how many threads a benchmark failed, so that stands for all.
	anyThreads := func(m *measured) schema.Series {
		k := key(m)
		k.Threads = 0
		return k
	}
	unmatched, failures := map[schema.Series]*measured{}, map[schema.Series]*measured{}
	for _, m := range next.series {
		if unmatched[key(m)] = m; m.status.Broken() {
			failures[key(m)] = m
		}
	}
	var pairs []pair
	for _, m := range base.series {
		p := pair{base: m, next: unmatched[key(m)], failure: cmp.Or(failures[key(m)], failures[anyThreads(m)])}
		if delete(unmatched, key(m)); p.failure != nil {
			delete(unmatched, key(p.failure))
		}
		pairs = append(pairs, p)
	}
	for _, m := range next.series {
		if unmatched[key(m)] != nil {
			pairs = append(pairs, pair{next: m, failure: failures[key(m)]})
		}
	}
	return pairs
}

func (s *Side) distinct(field func(*schema.Series) *string) []string {
	values := map[string]bool{}
	for _, m := range s.series {
		values[*field(&m.Series.Series)] = true
	}
	delete(values, "")
	return slices.Sorted(maps.Keys(values))
}

func differences(base, next *Side) []string {
	var warnings []string
	for i, field := range []func(*schema.Series) *string{
		func(s *schema.Series) *string { return &s.Machine }, func(s *schema.Series) *string { return &s.Device },
	} {
		if a, b := base.distinct(field), next.distinct(field); len(a) > 0 && len(b) > 0 && !slices.Equal(a, b) {
			warnings = append(warnings, fmt.Sprintf("the sides ran on different %s: %s against %s",
				[]string{"machines", "devices"}[i], strings.Join(a, ", "), strings.Join(b, ", ")))
		}
	}
	if len(base.runs) == 0 || len(next.runs) == 0 {
		return warnings
	}
	a, b := base.runs[len(base.runs)-1], next.runs[len(next.runs)-1]
	if changed := envChanges(a.Env, b.Env); changed != "" {
		warnings = append(warnings, "the environment differs: "+changed)
	}
	if base.stored && a.UID == b.UID {
		warnings = append(warnings, "both sides are the same run")
	}
	if slices.ContainsFunc(slices.Concat(base.runs, next.runs), func(r *schema.Run) bool { return r.Status == schema.Interrupted }) {
		warnings = append(warnings, "a run was interrupted, so it may lack results")
	}
	return warnings
}

// SteadyEnv returns an environment without what differs between any two runs.
func SteadyEnv(env schema.Labels) schema.Labels {
	steady := maps.Clone(env)
	maps.DeleteFunc(steady, func(key, _ string) bool { return slices.Contains(volatile, key) })
	return steady
}

// volatile are the parts of an environment that differ between any two runs.
var volatile = strings.Fields(`host host_name node pid load load_avg date runstamp commit commit-time branch machine
	executable mhz_per_cpu budget build_number cuda_uuid command`)

// envChanges lists what differs between two environments.
func envChanges(a, b schema.Labels) string {
	var changes []string
	for _, key := range slices.Sorted(maps.Keys(a)) {
		if after, ok := b[key]; ok && after != a[key] && !slices.Contains(volatile, key) {
			changes = append(changes, fmt.Sprintf("%s %.60s → %.60s", key, a[key], after))
		}
	}
	return strings.Join(changes, "; ")
}

// Count returns how many rows have the verdict.
func (c *Comparison) Count(v verdict.Verdict) (n int) {
	for _, r := range c.Rows {
		if r.Verdict == v {
			n++
		}
	}
	return n
}

// Gates lists what [Comparison.Gate] can fail on.
func Gates() []string { return []string{"regression", "inconclusive", "removed"} }

// Gate returns why c does not pass the named gates, or "". Any gate fails on a
// benchmark that now fails, and on a comparison of nothing.
func (c *Comparison) Gate(gates []string) string {
	if len(gates) == 0 {
		return ""
	}
	var reasons []string
	for i, v := range []verdict.Verdict{verdict.Regressed, verdict.Inconclusive, verdict.Removed} {
		if n := c.Count(v); n > 0 && slices.Contains(gates, Gates()[i]) {
			reasons = append(reasons, fmt.Sprint(n, " ", v))
		}
	}
	if i := slices.IndexFunc(c.Rows, func(r CompareRow) bool { return r.NewlyFailed }); i >= 0 {
		reasons = append(reasons, c.Rows[i].Name()+" now fails")
	}
	if !slices.ContainsFunc(c.Rows, CompareRow.Judged) {
		reasons = append(reasons, "nothing was compared")
	}
	return strings.Join(reasons, "; ")
}
