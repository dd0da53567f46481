// Package sampler decides how things are timed. It serves commands, and kernels
// on every backend; each of those only says how to take one reading.
//
// A [Subject] is one thing to time. A batch is the operations that one reading covers,
// and a sample is a batch's time for one of them. In a round each subject that is not
// done has a turn, in which it takes a few samples; its first turn is a warm-up.
// [Settings] say when a subject is done. [Guard] keeps a hang or a panic to one result.
package sampler

import (
	"context"
	"iter"
	"math/rand/v2"
	"slices"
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
		return t.sampleRound(ctx)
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
