package compare

import (
	"context"
	"maps"
	"slices"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// Source is where stored sides come from.
type Source struct {
	DB     *read.DB
	Repo   git.Repo
	Filter read.Filter
}

// Find finds the runs and series of those sides that are stored, and returns the base's history.
func (from Source) Find(ctx context.Context, base, next *Side) (*History, error) {
	stored := seq.Keep([]*Side{next, base}, func(s *Side) bool { return s.stored })
	for _, side := range stored { // next first, since the base leaves its runs out
		if err := from.findRuns(ctx, side, next.runs); err != nil {
			return nil, err
		}
		side.measure = from.measurer(side)
	}
	if err := from.findSeries(ctx, base, next); err != nil {
		return nil, err
	}
	return newHistory(ctx, from.DB, base, next), nil
}

// findSeries sets the series of the stored sides, which share those that they both have.
//
// A commit must not be said to add or remove a series that only an uncommitted edit,
// or an ab of other commands, ever had. So a stand-in counts only if the other side has its series.
func (from Source) findSeries(ctx context.Context, base, next *Side) error {
	has := map[*Side]holding{}
	stored := map[int64]bool{}
	for _, side := range []*Side{base, next} {
		held, err := from.holdingOf(ctx, side)
		if err != nil {
			return err
		}
		has[side] = held
		if side.stored {
			maps.Copy(stored, held.withStandIns)
		}
	}
	series, err := from.DB.SeriesWithIDs(ctx, from.Filter.Series, slices.Sorted(maps.Keys(stored)))
	for side, other := range map[*Side]*Side{base: next, next: base} {
		if side.stored {
			ours, theirs := has[side], has[other]
			side.series = seq.Keep(series, func(s *read.Series) bool {
				return ours.own[s.ID] || ours.withStandIns[s.ID] && theirs.withStandIns[s.ID]
			})
		}
	}
	return err
}

// holding has the ids of a side's series.
type holding struct{ own, withStandIns map[int64]bool }

func (from Source) holdingOf(ctx context.Context, side *Side) (holding, error) {
	if !side.stored {
		ids := seq.Set(seq.Map(side.series, func(s *read.Series) int64 { return s.ID }))
		return holding{ids, ids}, nil
	}
	own, err := from.DB.SeriesIDsIn(ctx, idsOf(side.runs))
	if err != nil || len(side.standIns) == 0 {
		return holding{own, own}, err
	}
	all, err := from.DB.SeriesIDsIn(ctx, side.runIDs())
	return holding{own, all}, err
}

func idsOf(runs []*schema.Run) []int64 {
	return seq.Map(runs, func(r *schema.Run) int64 { return r.ID })
}

func (s *Side) runIDs() []int64 { return idsOf(slices.Concat(s.runs, s.standIns)) }

func (from Source) measurer(side *Side) func(context.Context, []*read.Series) ([]*measured, error) {
	runIDs := map[string][]int64{}
	for _, run := range slices.Concat(side.runs, side.standIns) {
		runIDs[run.Machine] = append(runIDs[run.Machine], run.ID)
	}
	return func(ctx context.Context, series []*read.Series) ([]*measured, error) {
		if len(series) == 0 {
			return nil, nil
		}
		ids, found := runIDs[series[0].Machine]
		if !found { // the first release let an edited export add another machine's results to a run
			ids = side.runIDs()
		}
		return from.measure(ctx, side, ids, series)
	}
}

// measure takes so many series at a time that their samples stay small, however many runs there are.
func (from Source) measure(ctx context.Context, side *Side, runIDs []int64, series []*read.Series) ([]*measured, error) {
	var all []*measured
	for batch := range slices.Chunk(series, max(1, read.ResultsPerBatch/len(runIDs))) {
		stored, err := from.DB.ResultsIn(ctx, runIDs, batch, len(batch) == len(series))
		if err != nil {
			return nil, err
		}
		if len(side.standIns) > 0 {
			stored = standing(stored)
		}
		results := seq.Map(stored, func(r *read.Result) result {
			return result{
				series: r.Series, better: r.Better, status: r.Status, note: r.Note, typical: r.Typical(),
				doubt: commits.ClaimOf(r.Run).Doubt(),
			}
		})
		err = from.DB.EachSamples(ctx, stored, func(i int, samples []schema.Sample) { results[i].setSamples(samples) })
		if err != nil {
			return nil, err
		}
		all = append(all, measureAll(results)...)
	}
	return all, nil
}

// standing keeps, of each series' results at one commit, those that stand for it.
func standing(results []*read.Result) []*read.Result {
	var kept []*read.Result
	for ofSeries := range seq.Neighbours(results, func(r *read.Result) *read.Series { return r.Series }) {
		kept = append(kept, commits.Standing(ofSeries, func(r *read.Result) *schema.Run { return r.Run })...)
	}
	return kept
}
