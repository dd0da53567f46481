package charts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/table"
)

// Limits that keep a page small, however large the database.
const (
	mostSeries       = 2000
	mostTrendPoints  = 200_000
	mostSamplePoints = 100_000
)

// report is the answers that a page is made from.
type report struct {
	palette
	rows                       []query.StatsRow
	fastest                    []query.FastestRow
	speedups                   []query.SpeedupRow
	matrix                     [][]query.MatrixRow
	changes                    []query.ChangeRow
	trends, gains, sampleCards []figure
	runs                       map[int]*schema.Run
	runIDs                     []int64
}

// WriteReport asks db about the results that match f, and writes the page of its answers.
func WriteReport(ctx context.Context, w io.Writer, db query.DB, f query.Filter, rules query.Rules) error {
	r := &report{palette: palette{}, runs: map[int]*schema.Run{}}
	if err := r.gather(ctx, db, f, rules); err != nil {
		return err
	}
	p := &page{Title: "Performance report", Cards: r.cards(), Runs: map[int]runInfo{}}
	p.Lead = present.Count(len(r.rows), "series") + " in " + present.Count(len(r.runIDs), "run") + "."
	if len(r.rows) > mostSeries {
		p.Warnings = append(p.Warnings, fmt.Sprintf("Only the first %d series have charts and rows; narrow the report with --benchmark, --machine or --metric.", mostSeries))
	}
	rows := first(r.rows, mostSeries)
	p.add("Trends", "The median by commit. The band runs from the least sample to the 90th percentile, and a dashed line marks a change. Drag the bar to zoom; click a point to open its commit.", nil, r.trends...)
	p.add("Speedup trends", "Each impl against scalar at the same commit.", nil, r.gains...)
	p.add("Changes", "Where a series' history stepped or drifted, newest first.", present.Changes(func(yield func(query.ChangeRow) error) error {
		var err error
		for _, c := range first(r.changes, mostSeries) {
			err = cmp.Or(err, yield(c))
		}
		return err
	}))
	p.add("Fastest", "The winner of each problem on each backend.", present.Fastest(first(keep(r.fastest, func(r query.FastestRow) bool { return r.RunnerUp != nil }), mostSeries)))
	p.add("Speedup", "", present.Speedup(first(r.speedups, mostSeries), query.DefaultBaseline()), heatMaps(r.speedups)...)
	p.add("Backends", "", nil, slices.Concat(r.rooflines(rows), r.scaling(rows))...)
	p.add("Energy", "Joules for one operation: the whole device's or package's draw, idle power included.",
		present.Stats(keep(rows, func(r query.StatsRow) bool { return r.Unit == schema.Joules && r.Ranked() }), nil, table.HTML))
	p.add("LLM matrix", "", present.Matrix(r.matrix))
	p.add("Raw samples", "Each series' newest samples in the order taken, with every other round hollow, and their distribution. Drift and two modes show here.", nil, r.sampleCards...)
	p.add("All results", "Each series' newest result.", present.Stats(rows, nil, table.HTML))
	if err := r.describeRuns(ctx, db, p); err != nil {
		return err
	}
	return p.write(w)
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

func (r *report) gather(ctx context.Context, db query.DB, f query.Filter, rules query.Rules) error {
	var errs [5]error
	r.rows, errs[0] = db.Stats(ctx, f, query.StatsOptions{})
	r.fastest, errs[1] = db.Fastest(ctx, f, false)
	r.speedups, errs[2] = db.Speedup(ctx, f, query.DefaultBaseline())
	r.matrix, errs[3] = db.Matrix(ctx, f)
	r.runIDs, errs[4] = db.RunIDs(ctx, f)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	var sampled []*query.Result
	for _, row := range first(r.rows, mostSeries) {
		if row.Ranked() {
			r.add(row.Series.Series)
		}
		if row.Ranked() && row.N > 1 && row.Max > row.Min {
			sampled = append(sampled, row.Result)
		}
	}
	shown := max(1, min(len(r.rows), mostSeries))
	r.sampleCards = make([]figure, len(sampled))
	err := db.EachSamples(ctx, sampled, func(i int, samples []schema.Sample) {
		r.sampleCards[i] = r.samples(sampled[i], samples, min(1000, mostSamplePoints/shown))
	})
	series := 0
	err = errors.Join(err, query.EachProblemHistory(ctx, db, f, func(problem []query.History) problemTrends {
		return r.palette.trends(problem, rules, min(1000, mostTrendPoints/shown))
	}, func(t problemTrends) error {
		if r.changes = append(r.changes, t.changes...); series < mostSeries && len(t.times) > 0 {
			series, r.trends, r.gains = series+t.series, append(r.trends, t.times...), append(r.gains, t.speedups...)
			maps.Copy(r.runs, t.runs)
		}
		return nil
	}))
	slices.SortStableFunc(r.changes, func(a, b query.ChangeRow) int { return b.Last.StartedAt.Compare(a.Last.StartedAt) })
	return errors.Join(err, db.Explain(ctx, first(r.changes, mostSeries)))
}

// commitLink returns the web page of a run's commit, or "".
func commitLink(run *schema.Run) string {
	repo := git.WebURL(run.RepoURL)
	if repo == "" || run.Commit == "" {
		return ""
	}
	return repo + "/commit/" + url.PathEscape(run.Commit)
}

// describeRuns fills in what tooltips say of runs, and each machine's newest environment.
func (r *report) describeRuns(ctx context.Context, db query.DB, p *page) error {
	envs := map[string]int{}
	for places := range slices.Chunk(slices.Sorted(maps.Keys(r.runs)), 1000) {
		var ids []int64
		for _, place := range places {
			ids = append(ids, r.runs[place].ID)
		}
		full, err := db.RunsByID(ctx, ids)
		if err != nil {
			return err
		}
		for _, place := range places {
			run := cmp.Or(full[r.runs[place].ID], r.runs[place])
			env := query.SteadyEnv(run.Env).String()
			if _, seen := envs[env]; !seen {
				envs[env], p.Envs = len(p.Envs), append(p.Envs, env)
			}
			p.Runs[place] = runInfo{present.Place(run), run.StartedAt.UTC().Format("2006-01-02 15:04 UTC"), run.Subject, commitLink(run), envs[env]}
		}
	}
	var newest []*schema.Run
	for _, machine := range groupBy(r.rows, func(r query.StatsRow) string { return r.Machine }) {
		newest = append(newest, slices.MaxFunc(machine, func(a, b query.StatsRow) int { return a.Run.StartedAt.Compare(b.Run.StartedAt) }).Run)
	}
	p.add("Environment", "Of each machine's newest run.", present.Environments(newest))
	return nil
}
