package query

import (
	"context"
	"database/sql"
	"encoding/json"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/store"
)

// Result is a stored result. What it does not know is NaN.
type Result struct {
	*Series
	ResultID int64
	Run      *schema.Run // nil if it pools several
	Better   schema.Better
	Status   schema.Status
	Note     string
	N        int
	schema.Summary
	StopReason   string
	FLOPs, Bytes float64
	AttrsJSON    string

	// Set from the raw samples, by the queries that read them.
	Estimate stats.Estimate // of the typical value
	Rounds   int
	Flags    schema.Flags // of any sample

	runID int64
}

// Attrs decodes the result's attributes.
func (r *Result) Attrs() schema.Attrs {
	var attrs schema.Attrs
	if r.AttrsJSON != "{}" {
		_ = json.Unmarshal([]byte(r.AttrsJSON), &attrs) // the store wrote it from the same type
	}
	return attrs
}

// Ranked reports whether the result has a figure to rank or compare.
func (r *Result) Ranked() bool { return r.Status == schema.OK && schema.Finite(r.Typical()) }

// scanResults calls each for the matching results that belong to one of the series.
func (db DB) scanResults(ctx context.Context, filter string, series map[int64]*Series, each func(*Result)) error {
	return db.Query(ctx, `
		SELECT r.result_id, r.run_id, r.series_id, r.better, r.status, r.note, r.n, r.min, r.p50, r.p90, r.p95,
		       r.p99, r.max, r.mean, r.stddev, r.cv, r.stop_reason, r.flops, r.bytes, r.attrs
		FROM results r WHERE `+filter, nil, func(rows *sql.Rows) error {
		r, seriesID := new(Result), int64(0)
		err := rows.Scan(&r.ResultID, &r.runID, &seriesID, (*text)(&r.Better), (*text)(&r.Status), (*text)(&r.Note), &r.N,
			(*figure)(&r.Min), (*figure)(&r.P50), (*figure)(&r.P90), (*figure)(&r.P95), (*figure)(&r.P99), (*figure)(&r.Max),
			(*figure)(&r.Mean), (*figure)(&r.Stddev), (*figure)(&r.CV), (*text)(&r.StopReason),
			(*figure)(&r.FLOPs), (*figure)(&r.Bytes), &r.AttrsJSON)
		if r.Series, r.Estimate = series[seriesID], stats.Bare(r.Typical()); err == nil && r.Series != nil {
			each(r)
		}
		return err
	})
}

// loadResults returns the matching results of the series, in the series' order and then oldest first.
func (db DB) loadResults(ctx context.Context, series []*Series, filters ...string) ([]*Result, error) {
	byID, place := make(map[int64]*Series, len(series)), make(map[*Series]int, len(series))
	for i, s := range series {
		byID[s.ID], place[s] = s, i
	}
	var results []*Result
	var runIDs []int64
	for _, filter := range filters {
		if err := db.scanResults(ctx, filter, byID, func(r *Result) {
			results, runIDs = append(results, r), append(runIDs, r.runID)
		}); err != nil {
			return nil, err
		}
	}
	runs, err := db.RunsByID(ctx, runIDs)
	if err != nil {
		return nil, err
	}
	results = slices.DeleteFunc(results, func(r *Result) bool {
		r.Run = runs[r.runID]
		return r.Run == nil // deleted meanwhile
	})
	slices.SortFunc(results, func(a, b *Result) int {
		if a.Series != b.Series {
			return place[a.Series] - place[b.Series]
		}
		return byTime(a.Run, b.Run)
	})
	return results, nil
}

// fewRuns is how many runs are quicker to read whole than to search by series.
const fewRuns = 8

// newest returns each series' result from the newest run that matches f.
func (db DB) newest(ctx context.Context, f Filter, series []*Series) ([]*Result, error) {
	runs, matching := all(db.runConditions(ctx, f)), all(db.seriesConditions(f))
	runIDs, err := db.ids(ctx, "SELECT u.run_id FROM runs u WHERE "+runs.sql+" LIMIT 9", runs.args)
	if err != nil {
		return nil, err
	}
	filters := []string{"r.run_id IN " + store.IDList(runIDs)}
	if len(runIDs) > fewRuns {
		ids, err := db.ids(ctx, db.Newest(runs.sql, matching.sql), slices.Concat(runs.args, matching.args))
		if err != nil {
			return nil, err
		}
		filters = nil
		for batch := range slices.Chunk(ids, 10000) {
			filters = append(filters, "r.result_id IN "+store.IDList(batch))
		}
	}
	results, err := db.loadResults(ctx, series, filters...)
	var last []*Result
	for _, group := range bySeries(results) {
		last = append(last, group[len(group)-1])
	}
	return last, err
}

func bySeries(results []*Result) [][]*Result {
	return runsOf(results, func(r *Result) *Series { return r.Series })
}

// EachSamples calls each with the place and the raw samples of every one of
// results that has any. The calls come from all cores at once.
func (db DB) EachSamples(ctx context.Context, results []*Result, each func(i int, samples []schema.Sample)) error {
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for from, size := 0, 8*db.Batch; from < len(results); from += size {
		place, ids := map[int64]int{}, []int64(nil)
		for i := from; i < min(from+size, len(results)); i++ {
			if r := results[i]; r.N > 0 {
				place[r.ResultID], ids = i, append(ids, r.ResultID)
			}
		}
		if ids != nil {
			tasks.Go(func() error {
				return db.Samples(ctx, ids, func(id int64, samples []schema.Sample) { each(place[id], samples) })
			})
		}
	}
	return tasks.Wait()
}

func (db DB) describeAll(ctx context.Context, results []*Result) error {
	return db.EachSamples(ctx, results, func(i int, samples []schema.Sample) { results[i].describe(samples) })
}

// describe sets what only the raw samples can tell.
func (r *Result) describe(samples []schema.Sample) {
	rounds := schema.Rounds(samples)
	r.Estimate, r.Rounds = stats.MedianEstimate(rounds), len(rounds)
	for _, s := range samples {
		r.Flags |= s.Flags
	}
}

// ranked returns the newest results of the primary metrics that can be ranked,
// with their intervals, one list for each problem.
func (db DB) ranked(ctx context.Context, f Filter) ([][]*Result, error) {
	series, err := db.Series(ctx, f)
	if err != nil {
		return nil, err
	}
	results, err := db.newest(ctx, f, Primary(f, series))
	if err != nil {
		return nil, err
	}
	results = slices.DeleteFunc(results, func(r *Result) bool { return !r.Ranked() || r.Better == "" })
	err = db.describeAll(ctx, results)
	return runsOf(results, func(r *Result) schema.Series { return r.Problem() }), err
}

// Records yields each run that matches f, oldest first, with its results that match and their samples.
// Wanted, if not nil, spares the reading of the runs that it declines.
func (db DB) Records(ctx context.Context, f Filter, wanted func(RunRow) (bool, error), yield func(schema.Record) error) error {
	runIDs, err := db.RunIDs(ctx, f)
	if err != nil {
		return err
	}
	c := all(db.seriesConditions(f))
	return db.Runs(ctx, runIDs, func(run RunRow) error {
		if wanted != nil {
			if ok, err := wanted(run); err != nil || !ok {
				return err
			}
		}
		series, err := db.seriesWhere(ctx, clause{c.sql + " AND s.series_id IN (SELECT series_id FROM results WHERE run_id IN " + store.IDList([]int64{run.ID}) + ")", c.args})
		if err != nil {
			return err
		}
		results, err := db.loadResults(ctx, series, "r.run_id IN "+store.IDList([]int64{run.ID}))
		if err != nil {
			return err
		}
		samples := make([][]schema.Sample, len(results))
		if err := db.EachSamples(ctx, results, func(i int, s []schema.Sample) { samples[i] = s }); err != nil {
			return err
		}
		record := schema.Record{Run: *run.Run}
		for i, r := range results {
			record.Results = append(record.Results, r.record(samples[i]))
		}
		return yield(record)
	})
}

func (r *Result) record(samples []schema.Sample) schema.Result {
	out := schema.Result{Series: r.Series.Series, Better: r.Better, Status: r.Status, Note: r.Note, StopReason: r.StopReason, Samples: samples}
	if r.FLOPs > 0 {
		out.FLOPs = r.FLOPs
	}
	if r.Bytes > 0 {
		out.Bytes = r.Bytes
	}
	if r.AttrsJSON != "{}" {
		out.Attrs = new(r.Attrs())
	}
	if fields := r.Fields(); r.N == 0 && slices.ContainsFunc(fields[:], func(x *float64) bool { return schema.Finite(*x) }) {
		out.Reported = &r.Summary
	}
	return out
}
