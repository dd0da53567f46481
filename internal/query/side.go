package query

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/internal/verdict"
)

// Side is one side of a comparison: some runs, and what they measured.
type Side struct {
	Name     string
	runs     []*schema.Run
	series   []*measured
	stored   bool
	warnings []string
}

// measured is one series on one side. Its status is that of its newest result.
type measured struct {
	*Series
	better schema.Better
	status schema.Status
	note   string
	verdict.Side
	rounds  []float64 // the median of each
	samples int
}

// gathered is one result on its way into a side.
type gathered struct {
	better  schema.Better
	status  schema.Status
	note    string
	typical float64
	rounds  [][]float64
}

// measure joins a series' results, given oldest first.
func measure(s *Series, results []gathered) *measured {
	last := results[len(results)-1]
	m := &measured{Series: s, better: last.better, status: last.status, note: last.note}
	var values, spreads []float64
	for _, r := range results {
		if r.status != schema.OK || !schema.Finite(r.typical) {
			continue
		}
		if len(r.rounds) == 0 {
			r.rounds = [][]float64{{r.typical}}
		}
		m.Units, m.rounds = append(m.Units, r.typical), append(m.rounds, stats.Medians(r.rounds)...)
		if values = append(values, slices.Concat(r.rounds...)...); len(r.rounds) == 1 && len(r.rounds[0]) > 1 && r.typical != 0 {
			spreads = append(spreads, stats.Relative(r.typical, stats.Stddev(r.rounds[0])))
		}
	}
	if m.Runs, m.Level, m.Steady, m.samples = len(m.Units), last.typical, stats.Constant(values), len(values); m.Runs > 1 {
		m.Level = stats.Median(values)
	} else {
		m.Units = m.rounds
	}
	if len(spreads) > 0 {
		m.Within = stats.Median(spreads)
	}
	if m.status == schema.OK && m.Runs == 0 {
		m.status, m.note = schema.Skipped, "no median or mean was reported"
	}
	return m
}

// SideOf makes a side of runs that are not stored, keeping the series that match f.
func SideOf(name string, records []schema.Record, f Filter) *Side {
	side, results, matches := &Side{Name: name}, map[schema.Series][]gathered{}, f.matcher()
	for _, record := range records {
		side.runs = append(side.runs, &record.Run)
		for _, r := range record.Results {
			if r.Series = r.On(record.Machine); !matches(r.Series) {
				continue
			}
			g := gathered{r.Better, r.Status, r.Note, stats.Median(schema.Values(r.Samples)), schema.Rounds(r.Samples)}
			if r.Reported != nil {
				g.typical = r.Reported.Typical()
			}
			results[r.Series] = append(results[r.Series], g)
		}
	}
	for s, list := range results {
		side.series = append(side.series, measure(&Series{s, s.ID()}, list))
	}
	slices.SortFunc(side.series, func(a, b *measured) int { return CompareSeries(&a.Series.Series, &b.Series.Series) })
	return side
}

// matcher is f's conditions on series, for results that are in no database.
func (f Filter) matcher() func(schema.Series) bool {
	var globs []*regexp.Regexp
	for _, pattern := range f.Benchmarks {
		globs = append(globs, regexp.MustCompile(textin.GlobPattern(pattern)))
	}
	among := func(names []string, name string) bool { return len(names) == 0 || slices.Contains(names, name) }
	return func(s schema.Series) bool {
		for key, value := range f.Params {
			if s.Params.Labels()[key] != value {
				return false
			}
		}
		return (among(f.Benchmarks, s.Benchmark) || slices.ContainsFunc(globs, func(g *regexp.Regexp) bool { return g.MatchString(s.Benchmark) })) &&
			(len(f.Backends) == 0 || slices.ContainsFunc(f.Backends, func(name string) bool { return schema.CanonicalBackend(name) == s.Backend })) &&
			(len(f.Threads) == 0 || slices.Contains(f.Threads, s.Threads)) &&
			among(f.Impls, s.Impl) && among(f.Devices, s.Device) && among(f.Metrics, s.Metric) && among(f.Machines, s.Machine)
	}
}

// Side reads the stored side that name stands for: run:ID, tag:K=V, a branch or
// a commit. It leaves out the runs of other, which may be nil, if any then remain.
func (db DB) Side(ctx context.Context, name string, f Filter, other *Side) (*Side, error) {
	runs, err := db.sideRuns(ctx, name, f)
	if err != nil {
		return nil, err
	}
	if other != nil {
		runs = preferring(runs, func(r *schema.Run) bool {
			return !slices.ContainsFunc(other.runs, func(o *schema.Run) bool { return o.UID == r.UID })
		})
	}
	ids := make([]int64, len(runs))
	for i, r := range runs {
		ids[i] = r.ID
	}
	series, err := db.Series(ctx, f)
	if err != nil {
		return nil, err
	}
	side := &Side{Name: name, stored: true}
	if last := runs[len(runs)-1]; last.Branch == name && last.Commit != "" {
		if tip := git.Resolve(ctx, name); tip != "" && !strings.HasPrefix(tip, last.Commit) {
			side.warnings = append(side.warnings, fmt.Sprintf("%s was last measured at %s, and is now at %s", name, schema.ShortCommit(last.Commit), schema.ShortCommit(tip)))
		}
	}
	// So many series at a time that their samples stay small, however many runs there are.
	batches := slices.Collect(slices.Chunk(series, max(1, 20000/len(ids))))
	for _, batch := range batches {
		filter := "r.run_id IN " + store.IDList(ids)
		if len(batches) > 1 {
			filter += " AND r.series_id IN " + store.IDList(seriesIDs(batch))
		}
		results, err := db.loadResults(ctx, batch, filter)
		if err != nil {
			return nil, err
		}
		list := make([]gathered, len(results))
		for i, r := range results {
			list[i] = gathered{r.Better, r.Status, r.Note, r.Typical(), nil}
		}
		if err := db.EachSamples(ctx, results, func(i int, samples []schema.Sample) { list[i].rounds = schema.Rounds(samples) }); err != nil {
			return nil, err
		}
		for _, group := range bySeries(results) {
			side.series, list = append(side.series, measure(group[0].Series, list[:len(group)])), list[len(group):]
		}
	}
	full, err := db.RunsByID(ctx, slices.Clone(ids))
	for _, r := range runs {
		side.runs = append(side.runs, cmp.Or(full[r.ID], r))
	}
	return side, err
}

// preferring returns the runs that match, or all if none does.
func preferring(runs []*schema.Run, match func(*schema.Run) bool) []*schema.Run {
	if !slices.ContainsFunc(runs, match) {
		return runs
	}
	return slices.DeleteFunc(runs, func(r *schema.Run) bool { return !match(r) })
}

func (db DB) sideRuns(ctx context.Context, name string, f Filter) ([]*schema.Run, error) {
	find := func(side Filter) ([]*schema.Run, error) {
		f.WithExcluded = true // the side's own condition decides
		return db.loadRuns(ctx, all(slices.Concat(db.runConditions(ctx, f), db.runConditions(ctx, side))), false)
	}
	var runs []*schema.Run
	var err error
	if id, ok := strings.CutPrefix(name, "run:"); ok {
		runs, err = find(Filter{Runs: strings.Split(id, ",")})
	} else if tag, ok := strings.CutPrefix(name, "tag:"); ok {
		key, value, ok := strings.Cut(tag, "=")
		if !ok {
			return nil, schema.Usagef("bad side %q: want tag:KEY=VALUE", name)
		}
		runs, err = find(Filter{Tags: schema.Labels{key: value}})
	} else if runs, err = find(Filter{Branches: []string{name}}); len(runs) > 0 {
		// A branch stands for its last measured commit.
		runs = preferring(runs, func(r *schema.Run) bool { return !isDirty(r) })
		inHistoryOrder(ctx, runs)
		last := runs[len(runs)-1]
		runs = preferring(runs, func(r *schema.Run) bool { return r == last || r.Commit == last.Commit && r.Commit != "" })
	} else if err == nil {
		runs, err = find(Filter{Commits: []string{name}})
		runs = preferring(preferring(runs, func(r *schema.Run) bool { return r.Commit == name }), func(r *schema.Run) bool { return !isDirty(r) })
		if i := slices.IndexFunc(runs, func(r *schema.Run) bool {
			return !strings.HasPrefix(r.Commit, runs[0].Commit) && !strings.HasPrefix(runs[0].Commit, r.Commit)
		}); i >= 0 {
			return nil, fmt.Errorf("%q could be commit %s or %s", name, runs[0].Commit, runs[i].Commit)
		}
	}
	if err == nil && len(runs) == 0 {
		err = fmt.Errorf("%q is no file, and no stored run has it as its commit, branch, run:ID or tag:K=V; see `benchdb runs`", name)
	}
	return runs, err
}

func isDirty(r *schema.Run) bool { return r.Dirty != nil && *r.Dirty }
