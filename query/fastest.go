package query

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/analyse"
)

// FastestOptions vary [DB.Fastest].
type FastestOptions struct {
	// Overall names one winner across backends.
	Overall bool
}

// FastestRow is the winner of one problem.
type FastestRow struct {
	*Result
	RunnerUp *Result // nil if the winner ran alone
	// Margin is the winner's lead: 0.1 is 1.1 times as fast as the runner-up.
	Margin float64
	// Tie says that the intervals cannot separate the two; nil if either has none.
	Tie *bool
	// Speedup is over Baseline: the impl "scalar", else "reference", where the problem has either.
	Speedup  float64
	Baseline string
}

// Fastest yields the winner of each problem on each backend. It ranks time, unless
// f names metrics or a benchmark has no time.
func (db *DB) Fastest(ctx context.Context, f Filter, o FastestOptions) iter.Seq2[FastestRow, error] {
	return seq.Expand(db.contenders(ctx, f), func(problem []*analyse.Result) []FastestRow {
		contests := [][]*analyse.Result{problem}
		if !o.Overall {
			contests = seq.GroupBy(problem, func(r *analyse.Result) string { return r.Backend })
		}
		return seq.Map(contests, func(contest []*analyse.Result) FastestRow { return winnerOf(contest, problem) })
	}).Iter()
}

func winnerOf(contest, problem []*analyse.Result) FastestRow {
	ranking := slices.SortedStableFunc(slices.Values(contest), analyse.BetterFirst)
	winner := ranking[0]
	row := FastestRow{Result: newResult(winner), Margin: math.NaN(), Tie: new(false), Speedup: math.NaN()}
	if len(ranking) > 1 {
		runnerUp := ranking[1]
		row.RunnerUp = newResult(runnerUp)
		row.Margin = analyse.Speedup(winner, runnerUp).Value - 1
		row.Tie = analyse.Tie(winner, runnerUp)
	}
	if base := (analyse.Baseline{Impl: vocab.Scalar}).Pick(winner, problem); base != nil {
		row.Speedup, row.Baseline = analyse.Speedup(winner, base).Value, base.Impl
	}
	return row
}
