// Package ab runs two benchmark commands in turns, and compares them pair by pair.
package ab

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Plan says how long to go on.
type Plan struct {
	MinPairs, MaxPairs int
	Warmup             int
	Budget, Timeout    time.Duration
	Thresholds         []query.Threshold
	Filter             query.Filter
	// With holds the decisions, and the repository that they speak of.
	With     query.Options
	Progress func(done, total int, next string)
}

// looks returns the numbers of pairs after which the result is looked at. They
// are fixed beforehand and share the error rate, so stopping early cannot inflate it.
func (p Plan) looks() []int {
	var looks []int
	for n := p.MinPairs; n < p.MaxPairs; n *= 2 {
		looks = append(looks, n)
	}
	return append(looks, p.MaxPairs)
}

// Run executes the sides until the comparison is settled, or the budget or the
// pairs run out. Even when interrupted it leaves whole pairs in the sides.
func (p Plan) Run(ctx context.Context, base, next *Side) (*query.Comparison, error) {
	sides, looks, start, order := []*Side{base, next}, p.looks(), time.Now(), 0
	judging := query.CompareOptions{Thresholds: p.Thresholds, Paired: true, Alpha: stats.Alpha / float64(len(looks))}
	for pair := -p.Warmup; ; pair++ {
		if pair < 0 {
			p.Progress(0, p.MaxPairs, "warm-up")
		} else {
			p.Progress(pair, p.MaxPairs, "pair")
		}
		// Each two pairs hold both orders, so that going first favours neither side.
		order = 1 - order
		if pair%2 == 0 {
			order = rand.IntN(2)
		}
		var results [2][]schema.Result
		for _, i := range []int{order, 1 - order} {
			results[i] = sides[i].execute(ctx, p.Timeout)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		broken := slices.ContainsFunc(slices.Concat(results[0], results[1]), func(r schema.Result) bool { return r.Status.Broken() })
		if pair < 0 && !broken {
			continue
		}
		done := max(pair, 0) + 1
		spent := time.Since(start)
		reason := ""
		switch {
		case broken:
			reason = "failure"
		case done == p.MaxPairs:
			reason = "max_samples"
		case done > 1 && p.MinPairs < p.MaxPairs && spent+spent/time.Duration(done+p.Warmup) > p.Budget:
			reason = "budget" // takes the place of the next look
		}
		for i, side := range sides {
			if broken && done > 1 { // the other side's half of the pair goes with it
				results[i] = slices.DeleteFunc(results[i], func(r schema.Result) bool { return !r.Status.Broken() })
			}
			side.keep(results[i], done-1)
		}
		if reason == "" && !slices.Contains(looks, done) {
			continue
		}
		c, err := p.With.Compare(ctx, base.side(p.Filter), next.side(p.Filter), p.Filter, judging)
		if reason == "" && err == nil && c.Count(query.Inconclusive) == 0 {
			reason = "settled"
		}
		if reason != "" || err != nil {
			base.finish(reason)
			next.finish(reason)
			return c, err
		}
	}
}
