package seq

import (
	"cmp"
	"errors"
	"iter"
	"sync"
)

// Stream yields items one by one, until it or yield fails. It holds none of them,
// so an answer of any length takes no memory.
type Stream[T any] func(yield func(T) error) error

// Of returns the stream of a list.
func Of[T any](items []T) Stream[T] {
	return func(yield func(T) error) error {
		for _, item := range items {
			if err := yield(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// From returns the stream of an iterator that ends at its first error.
func From[T any](items iter.Seq2[T, error]) Stream[T] {
	return func(yield func(T) error) error {
		for item, err := range items {
			if err == nil {
				err = yield(item)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
}

// Iter returns s in the form that exported functions use: an iterator that gives
// a failure as its last pair.
func (s Stream[T]) Iter() iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		stopped := false
		err := s(func(item T) error {
			stopped = stopped || !yield(item, nil)
			if stopped {
				return errEnough
			}
			return nil
		})
		if err != nil && !stopped {
			var none T
			yield(none, err)
		}
	}
}

// errEnough ends a stream whose reader wants no more.
var errEnough = errors.New("enough")

// Ahead returns s, with each item made on another core while the one before it is used.
func (s Stream[T]) Ahead() Stream[T] {
	return func(yield func(T) error) error {
		items, stop := make(chan T), make(chan struct{})
		var makeErr error
		go func() {
			defer close(items)
			makeErr = s(func(item T) error {
				select {
				case items <- item:
					return nil
				case <-stop:
					return errEnough
				}
			})
		}()
		var useErr error
		for item := range items { // to their end, so that s has returned
			if useErr != nil {
				continue
			}
			if useErr = yield(item); useErr != nil {
				close(stop)
			}
		}
		return cmp.Or(useErr, makeErr)
	}
}

// All returns the items of s. If it fails, they are those that came before.
func (s Stream[T]) All() (items []T, err error) {
	err = s(func(item T) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

// Peek returns at most the first n items of s, and a stream of all its items that goes on from there without
// starting s again. That stream can be read once, and gives any failure. The caller must call stop.
func (s Stream[T]) Peek(n int) (first []T, all Stream[T], stop func()) {
	next, stop := iter.Pull2(s.Iter())
	var failure error
	for len(first) < n && failure == nil {
		item, err, ok := next()
		if !ok {
			break
		}
		if failure = err; err == nil {
			first = append(first, item)
		}
	}
	all = func(yield func(T) error) error {
		err := cmp.Or(Of(first)(yield), failure)
		for err == nil {
			item, nextErr, ok := next()
			if !ok || nextErr != nil {
				return nextErr
			}
			err = yield(item)
		}
		return err
	}
	return first, all, stop
}

// Expand returns the stream of the items that each of s's items gives.
func Expand[T, U any](s Stream[T], give func(T) []U) Stream[U] {
	return func(yield func(U) error) error {
		return s(func(item T) error { return Of(give(item))(yield) })
	}
}

// Flatten yields the items of each batch in turn.
func Flatten[T any](batches Stream[[]T]) Stream[T] {
	return func(yield func(T) error) error {
		return batches(func(batch []T) error { return Of(batch)(yield) })
	}
}

// Together is [Neighbours] for a stream.
func Together[T any, K comparable](s Stream[T], key func(T) K) Stream[[]T] {
	return func(yield func([]T) error) error {
		var waiting []T
		err := s(func(item T) (err error) {
			if len(waiting) > 0 && key(item) != key(waiting[0]) {
				err, waiting = yield(waiting), nil
			}
			waiting = append(waiting, item)
			return err
		})
		if err != nil || len(waiting) == 0 {
			return err
		}
		return yield(waiting)
	}
}

// Parallel yields what work gives for each item, in order. It keeps so many calls
// under way, also while their answers are used.
func Parallel[T, U any](items []T, calls int, work func(T) (U, error)) Stream[U] {
	type answer struct {
		value U
		err   error
	}
	return func(yield func(U) error) error {
		var running sync.WaitGroup
		defer running.Wait()
		answers := make([]chan answer, len(items))
		start := func(i int) {
			if i >= len(items) {
				return
			}
			answers[i] = make(chan answer, 1)
			running.Go(func() {
				value, err := work(items[i])
				answers[i] <- answer{value, err}
			})
		}
		for i := range calls {
			start(i)
		}
		for i := range items {
			a := <-answers[i]
			if a.err != nil {
				return a.err
			}
			start(i + calls)
			if err := yield(a.value); err != nil {
				return err
			}
		}
		return nil
	}
}
