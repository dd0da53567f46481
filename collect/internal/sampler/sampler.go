// Package sampler decides how things are timed. It serves commands, and kernels
// on every backend; each of those only says how to take one reading.
package sampler

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/schema"
)

const (
	fewestSamples = 3
	// fewestRounds is the least that gives a distribution-free interval.
	fewestRounds = 6
	roundSamples = 5
	// LongOperation is the cost beyond which a cold cache no longer shows in a sample.
	LongOperation = 20 * time.Millisecond
)

// Sample times the subjects in rounds. A subject that fails is marked and the rest go on; the only error is ctx's.
func Sample(ctx context.Context, s Settings, subjects []*Subject) error {
	for round := range InRounds(subjects) {
		for _, subject := range round {
			if err := subject.TakeTurn(ctx, s); err != nil {
				return err
			}
		}
	}
	return nil
}

// InRounds yields the subjects that are not done until there are none, in a new
// random order each time, so that drift falls on all alike.
func InRounds[T interface{ Done() bool }](subjects []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for {
			active := slices.DeleteFunc(slices.Clone(subjects), T.Done)
			rand.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
			if len(active) == 0 || !yield(active) {
				return
			}
		}
	}
}

// TakeTurn takes one round's samples, or the first time, warms up. A failure is marked; the only error is ctx's.
func (s *Subject) TakeTurn(ctx context.Context, settings Settings) error {
	// A turn works on a copy, which a turn that is left behind can do no harm with.
	t := &turn{Subject: *s, Settings: settings}
	err := Guard(ctx, settings.Timeout, func(ctx context.Context, alive func()) error {
		t.alive = alive
		if t.batch == 0 {
			return t.warmUp(ctx)
		}
		return t.round(ctx)
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		Fail(&s.Result, err)
	default:
		*s = t.Subject
	}
	return nil
}

// turn is one subject's uninterrupted time on the machine.
type turn struct {
	Subject
	Settings
	alive func()
}

func (t *turn) measure(ctx context.Context) (Observation, error) {
	if err := ctx.Err(); err != nil {
		return Observation{}, err
	}
	t.alive()
	start := time.Now()
	seen, err := t.Measure(ctx, t.batch)
	t.Cost = time.Since(start)
	t.spent += t.Cost
	return seen, err
}

func (t *turn) warmUp(ctx context.Context) error {
	t.batch = 1
	for tries := 0; t.TooSlow(t.Cost); tries++ {
		if tries == 2 || t.Cost > time.Second { // a short stall gets another chance
			return t.Skip("takes", t.Cost)
		}
		if _, err := t.measure(ctx); err != nil {
			return err
		}
	}
	// A batch is settled once it has been long enough twice running.
	settled := 2
	if t.Batch && t.Cost < 10*LongOperation {
		settled = 0
	}
	for warmups := 0; settled < 2 || warmups < t.Warmup && t.mayWarmUp(); {
		seen, err := t.measure(ctx)
		if err != nil {
			return err
		}
		if growth := t.growth(seen.Elapsed); growth > 1 {
			t.batch, settled = int(min(mostIterations, float64(t.batch)*growth+1)), 0
		} else {
			settled, warmups = settled+1, warmups+1
		}
	}
	return nil
}

const mostIterations = 1 << 30

// growth returns how many times longer a batch must be. The wall clock bounds it, since a subject's own may be false.
func (t *turn) growth(elapsed time.Duration) float64 {
	const mostAtOnce, spare = 100, 1.2
	wanted := max(sampleTime(), t.LeastBatch)
	longest := max(2*LongOperation, 4*wanted)
	if !t.Batch || elapsed >= wanted || t.batch == mostIterations {
		return 1
	}
	return min(mostAtOnce, spare*float64(wanted)/float64(max(elapsed, 1)), float64(longest)/float64(max(t.Cost, 1)))
}

// mayWarmUp keeps warm-ups to a quarter of the budget.
func (t *turn) mayWarmUp() bool { return t.fixed() || t.spent+t.Cost <= t.Budget/4 }

// TooSlow reports whether the fewest samples of an operation would overrun the budget.
func (s Settings) TooSlow(cost time.Duration) bool {
	return cost > max(s.Budget, s.Patience)/time.Duration(min(fewestSamples, s.MaxSamples))
}

// Skip returns the reason for skipping an operation that is too slow. The verb is such as "takes".
func (s Settings) Skip(verb string, cost time.Duration) error {
	digits := time.Duration(1)
	for cost/digits >= 1000 {
		digits *= 10
	}
	return kernels.Skipf("one operation %s %s, so three samples do not fit the budget of %s; raise --budget", verb, cost.Round(digits), s.Budget)
}

// Brief returns the settings for what is measured on the side. They skip nothing that s would not.
func (s Settings) Brief() Settings {
	s.Budget, s.Patience = s.Budget/4, max(s.Budget, s.Patience)
	return s
}

func (t *turn) round(ctx context.Context) error {
	if t.Batch && t.Cost < LongOperation { // the others have had the caches since
		if _, err := t.measure(ctx); err != nil {
			return err
		}
	}
	for range t.roundSize() {
		seen, err := t.measure(ctx)
		if err != nil {
			return err
		}
		t.keep(seen)
		if len(t.Result.Samples) >= t.MaxSamples || t.outOfTime() {
			break
		}
	}
	t.Subject.round++
	t.Result.StopReason = t.stopReason()
	if t.Result.StopReason != "" {
		t.Result.Status = schema.OK
	}
	return nil
}

// roundSize spreads the samples that there is time for over enough rounds.
func (t *turn) roundSize() int {
	if t.OwnProcess {
		return 1
	}
	count := t.MinSamples
	if !t.fixed() {
		count = min(count, int(t.Budget/max(t.Cost, 1)))
	}
	return max(1, min(roundSamples, count/fewestRounds), count/1000)
}

func (t *turn) outOfTime() bool {
	return !t.fixed() && len(t.Result.Samples) >= fewestSamples && t.spent+t.Cost > t.Budget
}

func (t *turn) stopReason() string {
	samples := t.Result.Samples
	enough := len(samples) >= t.MinSamples
	steady := ""
	if enough {
		steady = t.Steady(samples)
	}
	switch {
	case enough && t.fixed():
		return "samples"
	case steady != "":
		return steady
	case len(samples) >= t.MaxSamples:
		return "max_samples"
	case t.outOfTime():
		return "budget"
	}
	return ""
}

// Steady returns the rule by which samples need no more, or "".
func (s Settings) Steady(samples []schema.Sample) string {
	switch {
	case s.Precision > 0 && precise(samples, s.Precision):
		return "precision"
	case s.Precision == 0 && stats.CV(schema.Values(samples)) <= s.CV:
		return "cv"
	}
	return ""
}

func precise(samples []schema.Sample, precision float64) bool {
	e := stats.MedianEstimate(schema.Rounds(samples))
	return max(e.High-e.Value, e.Value-e.Low) <= precision*e.Value
}

// sampleTime is the least that a batch lasts: a thousand ticks of the clock,
// and long enough to dwarf the cost of reading it.
var sampleTime = sync.OnceValue(func() time.Duration {
	tick := time.Second
	for range 10 {
		start, d := time.Now(), time.Duration(0)
		for d == 0 {
			d = time.Since(start)
		}
		tick = min(tick, d)
	}
	return min(max(1000*tick, 250*time.Microsecond), 50*time.Millisecond)
})
