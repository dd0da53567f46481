package gate

import (
	"cmp"
	"context"
	"time"

	"github.com/benchdb/benchdb/collect/internal/count"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

const (
	// soloWindow is longer than a pair's, since nothing but its length evens out a lone reading's noise.
	soloWindow = 50 * time.Millisecond
	// soloRounds give an interval of some use, and leastSoloRounds one at all.
	soloRounds      = 8
	leastSoloRounds = 3
)

// Measure measures one side by itself, for a history: by [Count], or else by wall time. Each round reads
// every benchmark once, in a new layout, so that a burst of other work spoils few readings of any one.
func (p Plan) Measure(ctx context.Context, side *Side) error {
	method, rounds := Pairs, soloRounds
	if p.Method == Count {
		method, rounds = Count, Count.leastTurns()
	}
	start := time.Now()
	entrants := seq.Map(side.Benchmarks, func(b harness.Benchmark) *entrant { return &entrant{Benchmark: b} })
	for _, e := range entrants {
		if err := e.probe(ctx, p); err != nil {
			return err
		}
	}
	stopReason := vocab.StopMaxSamples
	for round := range rounds {
		if round >= leastSoloRounds && time.Since(start) > cmp.Or(p.Budget, mostBudget) {
			stopReason = vocab.StopBudget
			break
		}
		for _, e := range seq.Keep(entrants, (*entrant).isIn) {
			e.readAlone(ctx, method, round, p.Counter)
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	for _, e := range entrants {
		for _, r := range e.results(method, byTurn) {
			r.StopReason = stopReason
			side.Results = append(side.Results, r)
		}
	}
	side.Status = schema.Complete
	return nil
}

func (e *entrant) readAlone(ctx context.Context, m Method, round int, counter count.Counter) {
	turn := harness.Turn{Window: m.window(e.traits, round), Pace: e.traits.Pace, Counter: counter}
	if m != Count {
		turn.Window = max(turn.Window, soloWindow)
		if layouts := e.Layouts(); layouts != nil {
			_ = layouts.Grow(ctx, round+1) // an old toolchain has only the one
			turn.Layout = round % layouts.Len()
		}
	}
	results, err := m.read(ctx, e.Benchmark, turn)
	if err != nil {
		e.failure = err
		return
	}
	e.readings = append(e.readings, reading{results: results, turn: round, layout: turn.Layout})
}
