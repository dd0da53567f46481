package charts

import (
	"context"
	"maps"
	"slices"

	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Limits that keep a page small, however large the database.
const (
	maxSeriesShown  = 2000   // in charts and tables
	maxSeriesSummed = 20_000 // in the cards that sum them up
	maxTrendPoints  = 200_000
	maxSamplePoints = 100_000
	maxSeriesPoints = 1000 // of either kind: more than a chart is wide in pixels
)

// report is the answers that a page is made from.
type report struct {
	palette
	rows                       []query.StatsRow
	fastest                    []query.FastestRow
	speedups                   []query.SpeedupRow
	matrix                     [][]query.MatrixRow
	changes                    []query.ChangeRow
	notes                      []present.Note
	trends, gains, sampleCards []figure
	runs                       map[int]*schema.Run
	runCount                   int
	more                       bool // series than rows
}

func (r *report) gather(ctx context.Context, db *query.DB, f query.Filter, o ReportOptions) (err error) {
	if r.rows, r.more, err = seq.From(db.Stats(ctx, f, query.StatsOptions{})).Take(maxSeriesSummed); err != nil {
		return err
	}
	if r.fastest, _, err = seq.From(db.Fastest(ctx, f, query.FastestOptions{})).Take(maxSeriesSummed); err != nil {
		return err
	}
	if r.speedups, _, err = seq.From(db.Speedup(ctx, f, query.SpeedupOptions{})).Take(maxSeriesSummed); err != nil {
		return err
	}
	if r.matrix, err = db.Matrix(ctx, f); err != nil {
		return err
	}
	runIDs, err := db.RunIDs(ctx, f)
	if err != nil {
		return err
	}
	r.runCount = len(runIDs)

	shown := seq.First(r.rows, maxSeriesShown)
	for _, row := range shown {
		if row.Ranked {
			r.add(row.Series)
		}
	}
	pointsEach := func(total int) int { return min(maxSeriesPoints, total/max(1, len(shown))) }
	if err := r.gatherSamples(ctx, db, shown, pointsEach(maxSamplePoints)); err != nil {
		return err
	}
	return r.gatherHistories(ctx, db, f, o, pointsEach(maxTrendPoints))
}

// gatherSamples draws the samples of each row whose samples differ, with so many points each.
func (r *report) gatherSamples(ctx context.Context, db *query.DB, rows []query.StatsRow, points int) error {
	var sampled []*query.Result
	var ids []int64
	place := map[int64]int{}
	for _, row := range rows {
		if row.Ranked && row.N > 1 && row.Max > row.Min {
			place[row.ResultID] = len(sampled)
			sampled = append(sampled, row.Result)
			ids = append(ids, row.ResultID)
		}
	}
	r.sampleCards = make([]figure, len(sampled))
	return db.Samples(ctx, ids, func(id int64, samples []schema.Sample) {
		r.sampleCards[place[id]] = r.samples(sampled[place[id]], samples, points)
	})
}

// addNotes keeps each note once for a machine, though most are on all of its series.
func (r *report) addNotes(points []query.TrendPoint) {
	for _, p := range points {
		for _, text := range p.Notes {
			isSame := func(n present.Note) bool { return n.Text == text && n.Run.Machine == p.Run.Machine }
			switch i := slices.IndexFunc(r.notes, isSame); {
			case i < 0 && len(r.notes) < maxSeriesShown:
				r.notes = append(r.notes, present.Note{Run: p.Run, Text: text})
			case i >= 0 && order.Runs(p.Run, r.notes[i].Run) < 0:
				r.notes[i].Run = p.Run
			}
		}
	}
}

// gatherHistories draws the first series with so many points each, and keeps the newest changes of all.
func (r *report) gatherHistories(ctx context.Context, db *query.DB, f query.Filter, o ReportOptions, points int) error {
	keepNewest := func() {
		slices.SortStableFunc(r.changes, func(a, b query.ChangeRow) int { return order.Runs(b.Last, a.Last) })
		r.changes = seq.First(r.changes, maxSeriesShown)
	}
	type shift struct {
		schema.Series
		position int
	}
	shifts := map[shift]bool{}
	isNew := func(c query.ChangeRow) bool { // every series of a suite has that suite's changes
		if c.Kind != query.Suite {
			return true
		}
		seen := shifts[shift{c.Series, c.Position}]
		shifts[shift{c.Series, c.Position}] = true
		return !seen
	}
	drawn := 0
	for problem, err := range db.Histories(ctx, f, query.ChangesOptions{Thresholds: o.Thresholds}) {
		if err != nil {
			return err
		}
		for _, h := range problem {
			r.changes = append(r.changes, seq.Keep(h.Changes, isNew)...)
			r.addNotes(h.Points)
		}
		if len(r.changes) > 2*maxSeriesShown {
			keepNewest()
		}
		if drawn < maxSeriesShown {
			t := r.palette.trends(problem, points)
			drawn += t.series
			r.trends = append(r.trends, t.times...)
			r.gains = append(r.gains, t.speedups...)
			maps.Copy(r.runs, t.runs)
		}
	}
	keepNewest()
	return nil
}
