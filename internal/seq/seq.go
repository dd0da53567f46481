// Package seq holds the few operations on lists and streams that the standard library lacks.
package seq

import (
	"cmp"
	"errors"
	"iter"
	"math"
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
			if stopped = stopped || !yield(item, nil); stopped {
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

// All returns the items of s.
func (s Stream[T]) All() ([]T, error) {
	items, _, err := s.Take(math.MaxInt)
	return items, err
}

// Take returns at most the first n items of s, and whether it has more.
func (s Stream[T]) Take(n int) (items []T, more bool, err error) {
	err = s(func(item T) error {
		more = len(items) == n
		if more {
			return errEnough
		}
		items = append(items, item)
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return items, more, err
}

// Expand returns the stream of the items that each of s's items gives.
func Expand[T, U any](s Stream[T], give func(T) []U) Stream[U] {
	return func(yield func(U) error) error {
		return s(func(item T) error { return Of(give(item))(yield) })
	}
}

// Map returns what each item gives.
func Map[T, U any](items []T, give func(T) U) []U {
	given := make([]U, len(items))
	for i, item := range items {
		given[i] = give(item)
	}
	return given
}

// Keep returns a new list of the items that match.
func Keep[T any](items []T, match func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Prefer returns the items that match, or all if none does.
func Prefer[T any](items []T, match func(T) bool) []T {
	if kept := Keep(items, match); kept != nil {
		return kept
	}
	return items
}

// Set returns the items as keys, each with the value true.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// First returns at most the first n items.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// Neighbours yields each stretch of items that share a key. A stretch shares their memory.
func Neighbours[T any, K comparable](items []T, key func(T) K) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			k := key(items[start])
			for end++; end < len(items) && key(items[end]) == k; {
				end++
			}
			if !yield(items[start:end:end]) {
				return
			}
		}
	}
}

// GroupBy gathers items by a key, in order of first appearance. A group whose
// items are next to each other shares their memory.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for stretch := range Neighbours(items, key) {
		k := key(stretch[0])
		if i, seen := index[k]; seen {
			groups[i] = append(groups[i], stretch...)
		} else {
			index[k] = len(groups)
			groups = append(groups, stretch)
		}
	}
	return groups
}

// Batches joins neighbouring groups until each batch weighs at least weight, or none is left.
func Batches[T any](groups []T, weight int, weigh func(T) int) [][]T {
	var batches [][]T
	start, sum := 0, 0
	for i, group := range groups {
		sum += weigh(group)
		if sum >= weight || i == len(groups)-1 {
			batches, start, sum = append(batches, groups[start:i+1]), i+1, 0
		}
	}
	return batches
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

// Parallel yields what work gives for each item, in order. It keeps so many calls under way, also while their answers are used.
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
