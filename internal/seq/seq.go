// Package seq holds the few operations on lists and streams that the standard library lacks.
package seq

import (
	"errors"
	"math"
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

// All returns the items of s.
func (s Stream[T]) All() ([]T, error) {
	items, _, err := s.Take(math.MaxInt)
	return items, err
}

// Take returns at most the first n items of s, and whether it has more.
func (s Stream[T]) Take(n int) (items []T, more bool, err error) {
	enough := errors.New("enough")
	err = s(func(item T) error {
		more = len(items) == n
		if more {
			return enough
		}
		items = append(items, item)
		return nil
	})
	if errors.Is(err, enough) {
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

// First returns at most the first n items.
func First[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// GroupBy gathers items by a key, in order of first appearance. A group whose
// items are next to each other shares their memory.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for start, end := 0, 0; start < len(items); start = end {
		k := key(items[start])
		for end++; end < len(items) && key(items[end]) == k; {
			end++
		}
		if i, seen := index[k]; seen {
			groups[i] = append(groups[i], items[start:end]...)
		} else {
			index[k], groups = len(groups), append(groups, items[start:end:end])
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
