package query

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/verdict"
)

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
	histories, others := Histories{}, all(db.runConditions(ctx, Filter{Machines: machines}))
	others.sql += " AND u.run_id NOT IN " + store.IDList(left)
	// What other branches and uncommitted edits did to a series is not its noise.
	own := others
	if len(base.runs) > 0 {
		last := base.runs[len(base.runs)-1]
		if !isDirty(last) {
			own.sql += " AND coalesce(u.dirty, 0) = 0"
		}
		if last.Branch != "" {
			own = join("AND", []clause{own, where("coalesce(u.branch, ?) = ?", last.Branch, last.Branch)})
		}
	}
	// Most often the last runs hold every series. Only those with too little history are looked for further afield.
	var read []int64
	for i, search := range []struct {
		clause
		runs, enough int
	}{{own, historyRuns, historyRuns / 2}, {own, 20 * historyRuns, verdict.FewestHistory}, {others, 20 * historyRuns, 0}} {
		ids, err := db.ids(ctx, fmt.Sprintf("SELECT u.run_id FROM runs u WHERE %s ORDER BY u.started_at DESC, u.recorded_at DESC LIMIT %d",
			search.sql, search.runs*max(1, len(machines))), search.args)
		if slices.Reverse(ids); err == nil && !slices.Equal(ids, read) { // in a short history, a wider search finds the same runs
			read, err = ids, db.recentValues(ctx, ids, series, i == 0, histories)
		}
		if series = slices.DeleteFunc(series, func(s *Series) bool { return len(histories[s.ID]) >= search.enough }); err != nil || len(series) == 0 {
			return histories, err
		}
	}
	return histories, nil
}

// recentValues sets each series' last values in the given runs, which are in order.
// With wholeRuns it reads the runs through, which is quicker when most of each is wanted.
func (db DB) recentValues(ctx context.Context, runIDs []int64, series []*Series, wholeRuns bool, into Histories) error {
	place, values := make(map[int64]int, len(runIDs)), make(map[int64][]float64, len(series))
	for i, id := range runIDs {
		place[id] = i
	}
	for _, s := range series {
		values[s.ID] = slices.Repeat([]float64{math.NaN()}, len(runIDs))
	}
	parts := slices.Collect(slices.Chunk(runIDs, max(1, db.Batch/2)))
	var tasks errgroup.Group
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for _, part := range parts {
		filter := "r.run_id IN " + store.IDList(part)
		if !wholeRuns || len(series) < 100 {
			filter += " AND r.series_id IN " + store.IDList(seriesIDs(series))
		}
		tasks.Go(func() error {
			return db.Query(ctx, "SELECT r.series_id, r.run_id, coalesce(r.p50, r.mean) FROM results r WHERE r.status = 'ok' AND "+filter, nil, func(rows *sql.Rows) error {
				var seriesID, runID int64
				var value figure
				err := rows.Scan(&seriesID, &runID, &value)
				if list := values[seriesID]; list != nil {
					list[place[runID]] = float64(value)
				}
				return err
			})
		})
	}
	err := tasks.Wait()
	for id, list := range values {
		list = slices.DeleteFunc(list, math.IsNaN)
		into[id] = list[max(0, len(list)-historyRuns):]
	}
	return err
}
