// Package kerneltimer checks kernels against their references, has the sampler
// time them, and refuses the times that cannot be true. docs/checks.md says how.
//
// A contest is one case, and an entry is one impl's part in it. An entry is admitted if it fits
// in memory and its first outputs are right. It is then sampled, in turns with the others,
// and last it is vetted: given hard inputs, and asked whether its time can be true. One that
// fails at any step is refused, and loses its samples. An impl with several settings is first
// tuned, with a brief entry for each of them, called a trial.
package kerneltimer

import (
	"context"
	"time"

	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/kernels"
)

// Time checks and times each impl on each case that it solves. It hands
// each case's results to sink, even the finished part of one that is interrupted.
func Time(ctx context.Context, s sampler.Settings, cases []kernels.Case, impls []kernels.Impl, sink sampler.Sink) error {
	start, p := time.Now(), pace{budget: s.Budget, total: s.Total, timings: CountInProcess(cases, impls)}
	for i, c := range cases {
		s.Budget = p.next(CountInProcess(cases[i:i+1], impls), time.Since(start))
		sink.Progress(i, len(cases), c.String())
		results, err := timeCase(ctx, s, c, solving(c, impls))
		if storeErr := sink.Add(ctx, results); storeErr != nil {
			return storeErr
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func solving(c kernels.Case, impls []kernels.Impl) []kernels.Impl {
	return seq.Keep(impls, func(impl kernels.Impl) bool { return impl.Solves(c) })
}

// CountInProcess returns how many timings of the cases run in this process.
func CountInProcess(cases []kernels.Case, impls []kernels.Impl) int {
	count := 0
	for _, c := range cases {
		for _, impl := range solving(c, impls) {
			if impl.InProcess && impl.Unavailable == "" {
				count++
			}
		}
	}
	return count
}
