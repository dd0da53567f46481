package query

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/store"
)

// History is a series' measured results, in the order of the code's history.
type History struct {
	*Series
	Better schema.Better
	Points []Point
}

// Point is one result in a history.
type Point struct {
	Run *schema.Run // without tags and environment
	// Value is the median, or the mean where ByMean says so.
	Value  float64
	ByMean bool
	// Low and High are the least sample and the 90th percentile, or NaN.
	Low, High float64
	// Place is the run's among all selected runs, in history order.
	Place int
}

// Values returns the value of each point.
func (h History) Values() []float64 {
	values := make([]float64, len(h.Points))
	for i, p := range h.Points {
		values[i] = p.Value
	}
	return values
}

// timeline is the selected runs in history order.
type timeline struct {
	runs   []*schema.Run
	place  map[int64]int
	filter clause
}

func (db DB) timeline(ctx context.Context, filter clause) (*timeline, error) {
	runs, err := db.loadRuns(ctx, filter, false)
	inHistoryOrder(ctx, runs)
	t := &timeline{runs: runs, place: make(map[int64]int, len(runs)), filter: filter}
	for i, r := range runs {
		t.place[r.ID] = i
	}
	return t, err
}

// mostPoints bounds the points that are in memory at once, whatever the number of series.
const mostPoints = 400_000

// histories reads the series' histories on t.
func (db DB) histories(ctx context.Context, t *timeline, series []*Series) ([]History, error) {
	list, index := make([]History, len(series)), make(map[int64]*History, len(series))
	for i, s := range series {
		list[i].Series, index[s.ID] = s, &list[i]
	}
	// The unary plus keeps SQLite from probing for every pair of series and run.
	err := db.Query(ctx, `
		SELECT r.series_id, r.run_id, r.p50, r.mean, r.min, r.p90, CASE r.better WHEN 'lower' THEN 1 WHEN 'higher' THEN 2 ELSE 0 END
		FROM results r
		WHERE r.series_id IN `+store.IDList(seriesIDs(series))+` AND r.status = 'ok'
		  AND +r.run_id IN (SELECT u.run_id FROM runs u WHERE `+t.filter.sql+`)`, t.filter.args, func(rows *sql.Rows) error {
		var p Point
		var seriesID, runID, better int64
		var mean float64
		if err := rows.Scan(&seriesID, &runID, (*figure)(&p.Value), (*figure)(&mean), (*figure)(&p.Low), (*figure)(&p.High), &better); err != nil {
			return err
		}
		if p.ByMean = math.IsNaN(p.Value); p.ByMean {
			p.Value = mean
		}
		if place, ok := t.place[runID]; ok && !math.IsNaN(p.Value) {
			h := index[seriesID]
			p.Run, p.Place = t.runs[place], place
			h.Points, h.Better = append(h.Points, p), cmp.Or([...]schema.Better{"", schema.Lower, schema.Higher}[better], h.Better)
		}
		return nil
	})
	for _, h := range list {
		slices.SortFunc(h.Points, func(a, b Point) int { return a.Place - b.Place })
	}
	return list, err
}

// eachHistory calls work with the histories of each group of series, on all
// cores, and yields what it returns in the groups' order.
func eachHistory[T any](ctx context.Context, db DB, f Filter, groups [][]*Series, work func([]History) T, yield func(T) error) error {
	t, err := db.timeline(ctx, all(db.runConditions(ctx, f)))
	if err != nil {
		return err
	}
	workers := runtime.GOMAXPROCS(0)
	size := max(1, min(db.Batch, mostPoints/workers/max(1, len(t.runs))))
	for len(groups) > 0 {
		var tasks errgroup.Group
		outputs := make([][]T, workers)
		for w := 0; w < workers && len(groups) > 0; w++ {
			n := 0
			for count := 0; n < len(groups) && count < size; n++ {
				count += len(groups[n])
			}
			batch := groups[:n]
			groups = groups[n:]
			tasks.Go(func() error {
				list, err := db.histories(ctx, t, slices.Concat(batch...))
				for _, group := range batch {
					outputs[w], list = append(outputs[w], work(list[:len(group)])), list[len(group):]
				}
				return err
			})
		}
		if err := tasks.Wait(); err != nil {
			return err
		}
		for _, output := range slices.Concat(outputs...) {
			if err := yield(output); err != nil {
				return err
			}
		}
	}
	return nil
}

func byProblem(series []*Series) [][]*Series {
	return runsOf(series, func(s *Series) schema.Series { return s.Problem() })
}

// EachProblemHistory calls work with the histories of each problem's series, on
// all cores, and yields what it returns in the order of tables.
func EachProblemHistory[T any](ctx context.Context, db DB, f Filter, work func([]History) T, yield func(T) error) error {
	series, err := db.Series(ctx, f)
	if err != nil {
		return err
	}
	return eachHistory(ctx, db, f, byProblem(series), work, yield)
}
