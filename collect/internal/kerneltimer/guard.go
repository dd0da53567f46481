package kerneltimer

import (
	"context"
	"time"

	"github.com/benchdb/benchdb/collect/internal/sampler"
)

// guarded is [sampler.Guard] for work that gives a value.
func guarded[T any](ctx context.Context, timeout time.Duration, work func(context.Context) (T, error)) (value T, err error) {
	if ctx.Err() != nil {
		return value, ctx.Err()
	}
	given := make(chan T, 1)
	err = sampler.Guard(ctx, timeout, func(ctx context.Context, _ func()) error {
		value, err := work(ctx)
		given <- value
		return err
	})
	if len(given) > 0 {
		value = <-given
	}
	return value, err
}

// guard is [guarded] for work that gives none.
func guard(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	_, err := guarded(ctx, timeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, work(ctx) })
	return err
}
