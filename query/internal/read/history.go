package read

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/timestamp"
	"github.com/benchdb/benchdb/schema"
)

// History is a series' results along a [Timeline].
type History struct {
	*Series
	Better schema.Better
	// Exact says that a source of its results calls it so.
	Exact  bool
	Points []Point
}

// Point is the little of a result that a history needs.
type Point struct {
	Run *schema.Run // without tags and environment
	// Position numbers the run along the timeline.
	Position int
	// Value is the statistic that was asked for, and Statistic says which that is. It is NaN if the result is not ranked.
	Value     float64
	Statistic string
	Min, P90  float64
}

// StatisticOf says which statistic of a series is wanted.
type StatisticOf func(*Series) stats.Statistic

// Timeline is the runs that histories are to have, in their order.
type Timeline struct {
	runs  []*schema.Run
	index map[int64]int // of each run, by id
	// first is the position of the first run.
	first int
	// longest is the most runs that one machine has, and so the most points that a history can.
	longest int
	// earliest and latest are of the runs' starts, as they are stored.
	earliest, latest string
}

// NewTimeline numbers runs, from first on.
func NewTimeline(runs []*schema.Run, first int) *Timeline {
	t := &Timeline{runs: runs, first: first, index: make(map[int64]int, len(runs))}
	perMachine := map[string]int{}
	for i, run := range runs {
		t.index[run.ID] = i
		perMachine[run.Machine]++
		t.longest = max(t.longest, perMachine[run.Machine])
	}
	if len(runs) > 0 {
		t.earliest = timestamp.Format(slices.MinFunc(runs, order.Runs).StartedAt)
		t.latest = timestamp.Format(slices.MaxFunc(runs, order.Runs).StartedAt)
	}
	return t
}

// pointsInMemory keeps the points that all cores hold at once to some tens of megabytes.
const pointsInMemory = 400_000

// Histories reads the series' histories in batches that split no problem. It calls work
// with each batch, on all cores, and yields what that returns in the series' order.
func Histories[T any](
	ctx context.Context, db *DB, t *Timeline, series []*Series, statisticOf StatisticOf, work func([]History) ([]T, error),
) seq.Stream[T] {
	return func(yield func(T) error) error {
		cores := runtime.GOMAXPROCS(0)
		batchSize := min(db.dialect.batch, pointsInMemory/cores/max(1, t.longest))
		batches := batchSeries(seq.GroupBy(series, (*Series).Problem), batchSize)
		for together := range slices.Chunk(batches, cores) {
			var tasks errgroup.Group
			outputs := make([][]T, len(together))
			for i, batch := range together {
				tasks.Go(func() error {
					histories, err := db.histories(ctx, t, batch, statisticOf)
					if err == nil {
						outputs[i], err = work(histories)
					}
					return err
				})
			}
			if err := tasks.Wait(); err != nil {
				return err
			}
			if err := seq.Of(slices.Concat(outputs...))(yield); err != nil {
				return err
			}
		}
		return nil
	}
}

// rankedFigures selects a result's statistic, and the mean if that may stand in for it; or NULLs if it is not ok.
func rankedFigures(s stats.Statistic) string {
	if s.IsTypical() {
		return "CASE r.status WHEN 'ok' THEN r.p50 END, CASE r.status WHEN 'ok' THEN r.mean END"
	}
	return "CASE r.status WHEN 'ok' THEN r." + string(s) + " END, NULL"
}

// histories reads one batch.
func (db *DB) histories(ctx context.Context, t *Timeline, series []*Series, statisticOf StatisticOf) ([]History, error) {
	histories := make([]History, len(series))
	place := places(series)
	for _, alike := range seq.GroupBy(series, statisticOf) {
		byID := make(map[int64]*History, len(alike))
		for _, s := range alike {
			byID[s.ID] = &histories[place[s]]
			byID[s.ID].Series = s
		}
		if err := db.readPoints(ctx, t, alike, statisticOf(alike[0]), byID); err != nil {
			return nil, err
		}
	}
	for _, h := range histories {
		slices.SortFunc(h.Points, func(a, b Point) int { return a.Position - b.Position })
	}
	return histories, nil
}

func (db *DB) readPoints(ctx context.Context, t *Timeline, series []*Series, statistic stats.Statistic, byID map[int64]*History) error {
	// The direction comes as an index into this, since a string would be allocated for every row.
	directions := [...]schema.Better{"", schema.Lower, schema.Higher}
	var seriesID, runID, direction, exact int64
	var summary schema.Summary
	return db.Query(ctx, `
		SELECT r.series_id, r.run_id, CASE r.better WHEN 'lower' THEN 1 WHEN 'higher' THEN 2 ELSE 0 END,
		       `+rankedFigures(statistic)+`, r.min, r.p90, `+db.dialect.position+`(r.attrs, '`+exactAttr+`')
		FROM results r
		WHERE r.series_id IN `+db.seriesIDList(series)+`
		  AND r.started_at BETWEEN ? AND ?`, []any{t.earliest, t.latest}, func(rows *sql.Rows) error {
		err := rows.Scan((*integer)(&seriesID), (*integer)(&runID), (*integer)(&direction),
			(*float)(&summary.P50), (*float)(&summary.Mean), (*float)(&summary.Min), (*float)(&summary.P90), (*integer)(&exact))
		i, onTimeline := t.index[runID]
		h := byID[db.renaming.seriesID(seriesID, runID)]
		if err != nil || !onTimeline || h == nil {
			return err
		}
		h.Points = append(h.Points, Point{
			Run: t.runs[i], Position: t.first + i,
			Value: summary.Typical(), Statistic: summary.Statistic(), Min: summary.Min, P90: summary.P90,
		})
		if !statistic.IsTypical() {
			h.Points[len(h.Points)-1].Statistic = string(statistic)
		}
		h.Exact = h.Exact || exact > 0
		if !math.IsNaN(summary.Typical()) {
			h.Better = cmp.Or(directions[direction], h.Better)
		}
		return nil
	})
}

// ValuesIn returns each series' statistic in the given runs, in their order and by series id.
func (db *DB) ValuesIn(ctx context.Context, runIDs []int64, series []*Series, share Share, statisticOf StatisticOf) (map[int64][]float64, error) {
	values := map[int64][]float64{}
	for _, alike := range seq.GroupBy(series, statisticOf) {
		found, err := db.valuesIn(ctx, runIDs, alike, share, statisticOf(alike[0]))
		if err != nil {
			return nil, err
		}
		maps.Copy(values, found)
	}
	return values, nil
}

func (db *DB) valuesIn(ctx context.Context, runIDs []int64, series []*Series, share Share, statistic stats.Statistic) (map[int64][]float64, error) {
	index := make(map[int64]int, len(runIDs))
	for i, id := range runIDs {
		index[id] = i
	}
	values := make(map[int64][]float64, len(series))
	for _, s := range series {
		values[s.ID] = slices.Repeat([]float64{math.NaN()}, len(runIDs))
	}
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for batch := range slices.Chunk(runIDs, db.dialect.batch/2) { // so that two cores share the usual 30 runs
		query := "SELECT r.series_id, r.run_id, " + rankedFigures(statistic) + " FROM results r WHERE " + db.inRuns(batch, series, share)
		tasks.Go(func() error {
			var seriesID, runID int64
			var summary schema.Summary
			return db.Query(ctx, query, nil, func(rows *sql.Rows) error {
				err := rows.Scan((*integer)(&seriesID), (*integer)(&runID), (*float)(&summary.P50), (*float)(&summary.Mean))
				if list := values[db.renaming.seriesID(seriesID, runID)]; list != nil {
					list[index[runID]] = summary.Typical()
				}
				return err
			})
		})
	}
	err := tasks.Wait()
	for id, list := range values {
		values[id] = slices.DeleteFunc(list, math.IsNaN)
	}
	return values, err
}
