// Package ab runs two benchmark commands in turns, and compares them pair by pair.
package ab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/benchdb/benchdb/internal/collect"
	"github.com/benchdb/benchdb/internal/formats"
	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/verdict"
)

// Side is one command, with the run that its results go into.
type Side struct {
	schema.Record
	Name string
	Job  proc.Job
	// Timed says that the command itself is timed. It becomes so if its output holds no results.
	Timed bool

	index map[schema.Series]int
}

// Plan says how long to go on.
type Plan struct {
	MinPairs, MaxPairs int
	Warmup             int
	Budget, Timeout    time.Duration
	Rules              query.Rules
	Filter             query.Filter
	Progress           func(done, total int, next string)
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
	for pair := -p.Warmup; ; pair++ {
		p.Progress(max(pair, 0), p.MaxPairs, map[bool]string{true: "warm-up", false: "pair"}[pair < 0])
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
		c, err := query.Compare(base.side(p.Filter), next.side(p.Filter), nil, p.Rules, verdict.Options{Paired: true, Alpha: stats.Alpha / float64(len(looks))})
		if reason == "" && err == nil && c.Count(verdict.Inconclusive) == 0 {
			reason = "settled"
		}
		if reason != "" || err != nil {
			base.finish(reason)
			next.finish(reason)
			return c, err
		}
	}
}

// side leaves out what a timed command took besides wall time, unless f asks for it: that is stored, but would never settle.
func (s *Side) side(f query.Filter) *query.Side {
	if s.Timed && len(f.Metrics) == 0 {
		f.Metrics = []string{schema.MetricTime}
	}
	return query.SideOf(s.Name, []schema.Record{s.Record}, f)
}

func (s *Side) finish(reason string) {
	s.Status = schema.Complete
	for i := range s.Results {
		s.Results[i].StopReason = reason
	}
}

// mostOutput is how much of a command's output is searched for results.
const mostOutput = 64 << 20

type capture struct{ text []byte }

func (c *capture) Write(p []byte) (int, error) {
	c.text = append(c.text, p[:min(len(p), mostOutput-len(c.text))]...)
	return len(p), nil
}

// execute runs the command once, and returns the results in its output, or else its own time.
func (s *Side) execute(ctx context.Context, timeout time.Duration) []schema.Result {
	var usage proc.Usage
	out, job := &capture{}, s.Job
	if !s.Timed {
		job.Stdout = out
	}
	err := collect.Guard(ctx, timeout, func(ctx context.Context, _ func()) (err error) {
		usage, err = job.Time(ctx)
		return err
	})
	var results []schema.Result
	if !errors.Is(err, collect.ErrTimeout) && ctx.Err() == nil {
		var parseErr error
		results, parseErr = formats.Output("the output of "+s.Name, out.text)
		err = cmp.Or(err, parseErr)
	}
	if err == nil && len(results) == 0 && s.index != nil && !s.Timed {
		err = errors.New("its output no longer holds results")
	}
	own := collect.Timing(schema.Series{Benchmark: schema.CommandBenchmark, Impl: s.Name}, schema.Attrs{Clock: "monotonic"})
	switch {
	case err != nil && !slices.ContainsFunc(results, func(r schema.Result) bool { return r.Status.Broken() }):
		collect.Fail(&own, fmt.Errorf("%s: %w", s.Name, err))
		return append(results, own)
	case len(results) > 0:
		return results
	}
	s.Timed = true
	for _, f := range append(collect.UsageFigures(usage), collect.Elapsed(schema.MetricTime, usage.Wall)) {
		own.Metric = f.Metric
		own.Unit = f.Unit
		own.Status = schema.OK
		own.Samples = []schema.Sample{{Value: f.Value, Iterations: 1}}
		results = append(results, own)
	}
	return results
}

// keep adds one execution as one round. Where it reported only an aggregate, that is its sample, flagged as an estimate.
func (s *Side) keep(results []schema.Result, round int) {
	if s.index == nil {
		s.index = map[schema.Series]int{}
	}
	for _, r := range results {
		samples := r.Samples
		if r.Reported != nil && schema.Finite(r.Reported.Typical()) {
			samples = []schema.Sample{{Value: r.Reported.Typical(), Flags: schema.Estimate}}
		}
		i, seen := s.index[r.Series]
		r.Samples, r.Reported = nil, nil
		if !seen {
			i = len(s.Results)
			s.index[r.Series] = len(s.Results)
			s.Results = append(s.Results, r)
		}
		kept := &s.Results[i]
		if r.Status != schema.OK {
			kept.Status, kept.Note = r.Status, r.Note
		}
		for _, sample := range samples {
			sample.Round = int32(round)
			kept.Samples = append(kept.Samples, sample)
		}
	}
}
