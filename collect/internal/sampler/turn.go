package sampler

import (
	"context"
	"sync"
	"time"

	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

const (
	// fewestSamples are taken whatever the budget, so that the median outlasts one stall.
	fewestSamples = 3
	// fewestRounds is the least that gives a distribution-free interval.
	fewestRounds = 6
	// roundSamples is how many a turn takes where there is time for them, to be worth warming the caches again.
	roundSamples = 5
	// mostRounds keeps a very large count of samples from costing a turn for every few.
	mostRounds = 1000
	// mostIterations is the longest batch. It fits a worker's 32-bit integer.
	mostIterations = 1 << 30
	// LongOperation is the cost beyond which a cold cache no longer shows in a sample.
	LongOperation = 20 * time.Millisecond
)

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

// warmUp skips a subject that is too slow, finds the size of its batch, and runs the warm-ups.
func (t *turn) warmUp(ctx context.Context) error {
	t.batch = 1
	if err := t.skipIfTooSlow(ctx); err != nil {
		return err
	}
	const settled = 2 // batches in a row that were long enough
	longEnough, warmups := settled, 0
	if t.Batch && t.Cost < 10*LongOperation { // a slow first operation says little of the later ones
		longEnough = 0
	}
	for longEnough < settled || warmups < t.Warmup && t.mayWarmUp() {
		seen, err := t.measure(ctx)
		if err != nil {
			return err
		}
		if growth := t.growth(seen.Elapsed); growth > 1 {
			t.batch = int(min(mostIterations, float64(t.batch)*growth+1))
			longEnough = 0
		} else {
			longEnough++
			warmups++
		}
	}
	return nil
}

// skipIfTooSlow tries again first, if the cost is short enough to have been a stall.
func (t *turn) skipIfTooSlow(ctx context.Context) error {
	const mostRetries, longestStall = 2, time.Second
	for retries := 0; t.TooSlow(t.Cost); retries++ {
		if retries == mostRetries || t.Cost > longestStall {
			return t.Skip("takes", t.Cost)
		}
		if _, err := t.measure(ctx); err != nil {
			return err
		}
	}
	return nil
}

// growth returns how many times longer a batch must be. The wall clock bounds it, since a subject's own may be false.
func (t *turn) growth(elapsed time.Duration) float64 {
	const (
		mostAtOnce = 100 // a batch near the clock's tick is a poor guide
		spare      = 1.2 // so that noise does not leave the next one just short
	)
	wanted := max(sampleTime(), t.LeastBatch)
	if !t.Batch || elapsed >= wanted || t.batch == mostIterations {
		return 1
	}
	longest := max(2*LongOperation, 4*wanted)
	byOwnClock := spare * float64(wanted) / float64(max(elapsed, 1))
	byWallClock := float64(longest) / float64(max(t.Cost, 1))
	return min(mostAtOnce, byOwnClock, byWallClock)
}

// mayWarmUp keeps warm-ups to a quarter of the budget.
func (t *turn) mayWarmUp() bool { return t.fixed() || t.spent+t.Cost <= t.Budget/4 }

// sampleRound takes the samples of one round, and gives the subject its status if they are enough.
func (t *turn) sampleRound(ctx context.Context) error {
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
	t.round++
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
	return max(1, min(roundSamples, count/fewestRounds), count/mostRounds)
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
		return vocab.StopSamples
	case steady != "":
		return steady
	case len(samples) >= t.MaxSamples:
		return vocab.StopMaxSamples
	case t.outOfTime():
		return vocab.StopBudget
	}
	return ""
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
