package gate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/schema"
)

// entrant is one side's part in a trial.
type entrant struct {
	harness.Benchmark
	traits   harness.Traits
	readings []reading
	// failure, if not nil, is what ended it.
	failure error
}

// reading is what one turn gave one side.
type reading struct {
	results []schema.Result
	turn    int
	layout  int
}

// value returns the figure that m is judged by, or NaN.
func (r reading) value(m Method) float64 {
	for _, result := range r.results {
		if result.Metric == m.measures(result.Series).Metric && len(result.Samples) > 0 {
			return result.Samples[0].Value
		}
	}
	return math.NaN()
}

// isIn reports whether e, which may be nil, takes turns.
func (e *entrant) isIn() bool { return e != nil && e.failure == nil }

// results joins its readings into rounds. After a failure they all have that status.
func (e *entrant) results(m Method, roundOf func(reading) int) []schema.Result {
	if e == nil {
		return nil
	}
	var rounds sampler.Rounds
	for _, r := range e.readings {
		rounds.Add(r.results, roundOf(r))
	}
	results := rounds.Results
	for _, r := range results {
		slices.SortStableFunc(r.Samples, func(a, b schema.Sample) int { return cmp.Compare(a.Round, b.Round) })
	}
	if e.failure == nil {
		return results
	}
	if len(results) == 0 {
		results = []schema.Result{{Series: m.measures(e.Series()), Better: schema.Lower}}
	}
	for i := range results {
		harness.Fail(&results[i], e.failure)
	}
	return results
}

func byTurn(r reading) int   { return r.turn }
func byLayout(r reading) int { return r.layout }

// whole returns its benchmark if that is a whole command, or else nil.
func (e *entrant) whole() *harness.Whole {
	whole, _ := e.Benchmark.(*harness.Whole)
	return whole
}

// probe runs it to learn its traits. The error is for a command that cannot be measured as the plan asks.
func (e *entrant) probe(ctx context.Context, p Plan) error {
	e.traits, e.failure = e.Probe(ctx)
	whole := e.whole()
	switch {
	case ctx.Err() != nil:
		e.failure = nil
		return ctx.Err()
	case e.failure != nil:
		return nil
	case whole != nil && whole.LooksLikeHarness():
		return fmt.Errorf("the output of %q looks like a benchmark harness's, but is in no format that benchdb reads, "+
			"and timing a harness from start to end would hide every slowdown; have it print a format in docs/formats.md, "+
			"or name its harness: gbench, go, or none to time it all the same", whole.Name)
	case whole != nil && !whole.Timed && (p.Method == Duet || p.Method == Count):
		return misuse.Errorf("%q reports its own results, which the method %s cannot take apart; name its harness, or use pairs",
			whole.Name, p.Method)
	case whole != nil:
		p.warn(whole.UnreadWarning())
	}
	if obstacle := e.traits.Obstacle; p.Method != Auto && p.Method != Pairs && obstacle != "" && obstacle != harness.SlowToRepeat {
		p.warn(fmt.Sprintf("%s %s, so the method %s may miss a slowdown or misjudge its size; auto would use pairs",
			e.Series().ProblemName(), obstacle, p.Method))
	}
	return nil
}
