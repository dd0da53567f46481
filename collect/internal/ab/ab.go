// Package ab runs two benchmark commands in turns, and compares them pair by pair.
package ab

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/vocab"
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
	sides := [2]*Side{base, next}
	looks := p.looks()
	judging := query.CompareOptions{Thresholds: p.Thresholds, Paired: true, Alpha: stats.Alpha / float64(len(looks))}
	start := time.Now()
	first := 0
	for pair := -p.Warmup; ; pair++ {
		isWarmup := pair < 0
		if isWarmup {
			p.Progress(0, p.MaxPairs, "warm-up")
		} else {
			p.Progress(pair, p.MaxPairs, "pair")
		}
		// Each two pairs hold both orders, so that going first favours neither side.
		first = 1 - first
		if pair%2 == 0 {
			first = rand.IntN(2)
		}
		var results [2][]schema.Result
		for _, i := range []int{first, 1 - first} {
			results[i] = sides[i].execute(ctx, p.Timeout)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		broken := slices.ContainsFunc(slices.Concat(results[0], results[1]), isBroken)
		if isWarmup && !broken {
			continue
		}
		done := max(pair, 0) + 1
		reason := p.stopReason(done, time.Since(start), broken)
		for i, side := range sides {
			if broken && done > 1 { // the other side's half of the pair goes with it
				results[i] = seq.Keep(results[i], isBroken)
			}
			side.keep(results[i], done-1)
		}
		if reason == "" && !slices.Contains(looks, done) {
			continue
		}
		c, err := p.With.Compare(ctx, base.side(p.Filter), next.side(p.Filter), p.Filter, judging)
		if reason == "" && err == nil && c.Count(query.Inconclusive) == 0 {
			reason = vocab.StopSettled
		}
		if reason != "" || err != nil {
			base.finish(reason)
			next.finish(reason)
			return c, err
		}
	}
}

func isBroken(r schema.Result) bool { return r.Status.Broken() }

// stopReason says why no pair may follow those that are done, whatever they show; "" if one may.
func (p Plan) stopReason(done int, spent time.Duration, broken bool) string {
	hasFixedPairs := p.MinPairs >= p.MaxPairs
	onePair := spent / time.Duration(done+p.Warmup)
	switch {
	case broken:
		return vocab.StopFailure
	case done == p.MaxPairs:
		return vocab.StopMaxSamples
	case done > 1 && !hasFixedPairs && spent+onePair > p.Budget:
		return vocab.StopBudget // takes the place of the next look
	}
	return ""
}
