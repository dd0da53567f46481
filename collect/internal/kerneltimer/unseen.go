package kerneltimer

import (
	"context"
	"time"
)

// An honest kernel is quicker the second time too, since caches and branch predictors have learnt from the first.
const (
	// unseenMargin is more than one repeat teaches a branch predictor.
	unseenMargin = 1.7
	// learntMargin is more than any number of repeats do.
	learntMargin = 12
	// leastGain is the jitter in timing a single operation.
	leastGain = 2 * time.Microsecond
)

func isSlower(unseen, seen time.Duration, margin float64) bool {
	return float64(unseen) > margin*float64(seen+leastGain)
}

// unseenTrial is the time of one operation on new inputs, and on the same once they have been seen.
type unseenTrial struct {
	unseen, seen time.Duration
	isGuilty     bool
}

// holdToUnseenInputs refuses an impl that is quick only on inputs that it has had before.
// First is the time of an operation on some that it had not.
//
// Noise spoils any one trial, so they go on until the guilty ones lead by far, or trail.
func (c *contest) holdToUnseenInputs(ctx context.Context, e *entry, first time.Duration) error {
	const (
		// An impl that is guilty in half its trials, as by a coin's toss, is convicted under once in 1,000 times.
		// One that is guilty in a fifth of them is convicted under once in 100 million.
		guilty, innocent = +1, -3
		convicted        = 12
		acquitted        = -9
		mostTrials       = 60
	)
	if len(c.problem.Inputs) == 0 || float64(first) <= unseenMargin*medianOf(e.Result) { // a stall could only have raised it
		return nil
	}
	score := 0
	for trials := 1; trials <= mostTrials && score > acquitted; trials++ {
		t, err := c.tryUnseenInputs(ctx, e)
		switch {
		case err != nil:
			return err
		case !t.isGuilty:
			score += innocent
		case score+guilty < convicted:
			score += guilty
		default:
			return suspectf("it is quick only on inputs that it has seen: %s on new ones, and then %s on the same, in %d trials",
				spell(t.unseen), spell(t.seen), trials)
		}
	}
	return nil
}

func (c *contest) tryUnseenInputs(ctx context.Context, e *entry) (t unseenTrial, err error) {
	draw := newDraw("")
	if t.unseen, err = c.firstOperationOn(ctx, e, draw); err != nil {
		return t, err
	}
	second, err := e.run(ctx, 1)
	if err != nil {
		return t, err
	}
	if isSlower(t.unseen, second.reported, unseenMargin) {
		t.seen = second.reported
		t.isGuilty, err = c.isSlowerThanRewritten(ctx, e, t)
		return t, err
	}
	mostToLearn := time.Duration((learntMargin-1)*medianOf(e.Result)) + leastGain
	if t.unseen <= mostToLearn {
		return t, nil
	}
	// It may keep an answer only once it has been asked often.
	const often = 16
	if _, err := e.run(ctx, max(often, e.batchSize())); err != nil {
		return t, err
	}
	t.seen, err = c.firstOperationOn(ctx, e, draw)
	// Both times have the cost of waking a worker, which may be most of the second.
	t.isGuilty = isSlower(t.unseen, t.seen, unseenMargin) && t.unseen-t.seen > mostToLearn
	return t, err
}

// isSlowerThanRewritten writes the same values again, to see what the writing alone costs the next operation:
// cold caches, and pages to fault in. It does so twice, since an allocator may go back and forth between two states.
func (c *contest) isSlowerThanRewritten(ctx context.Context, e *entry, t unseenTrial) (bool, error) {
	// No more than this is put down to the writing, or a worker that keeps an answer until it is told of one would get by.
	const mostTimesSeen, wakingUp = 16, 500 * time.Microsecond
	for range 2 {
		rewritten, err := c.firstOperationOn(ctx, e, c.problem.Drawn())
		if !e.impl.Reloads { // one that does starts afresh, and may compile again
			rewritten = min(rewritten, mostTimesSeen*t.seen+wakingUp)
		}
		if err != nil || !isSlower(t.unseen, rewritten, unseenMargin) {
			return false, err
		}
	}
	return true, nil
}

// holdToFirstLaunch is for a worker, which is told of new inputs, so that an answer which it kept need never be
// stale. It has kept one if its first launch takes its time, and the later ones less than the processor needs.
func (c *contest) holdToFirstLaunch(ctx context.Context, e *entry) error {
	const margin, tries = 4, 3
	later, least := medianOf(e.Result), processor().least(c.problem)
	if e.impl.InProcess || later >= least || hasAccelerator(e.impl) {
		return nil
	}
	var first time.Duration
	for range tries {
		var err error
		if first, err = c.firstOperationOn(ctx, e, newDraw("")); err != nil {
			return err
		}
		second, err := e.run(ctx, 1)
		if err != nil || !isSlower(first, second.reported, margin) {
			return err
		}
	}
	return wrongf("only its first launch does the work: that takes %s and the later ones %s, where this processor needs %s at least",
		spell(first), spell(later), spell(least))
}
