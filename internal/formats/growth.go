package formats

import (
	"iter"
	"slices"

	"github.com/benchdb/benchdb/schema"
)

// A slice that grows by append is copied at every step, and then takes over twice its size.
// What may fill most of memory grows in the ways here.

// chunkItems is large enough that the chunks' headers cost nothing, and small enough to copy freely.
const chunkItems = 4096

// chunks is a list that is never copied as it grows.
type chunks[T any] struct {
	full [][]T
	last []T
}

func (c *chunks[T]) add(item T) {
	if len(c.last) == chunkItems {
		c.full = append(c.full, c.last)
		c.last = make([]T, 0, chunkItems)
	}
	c.last = append(c.last, item)
}

func (c *chunks[T]) len() int { return len(c.full)*chunkItems + len(c.last) }

func (c *chunks[T]) at(i int) T {
	if chunk := i / chunkItems; chunk < len(c.full) {
		return c.full[chunk][i%chunkItems]
	}
	return c.last[i%chunkItems]
}

func (c *chunks[T]) all() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range c.len() {
			if !yield(c.at(i)) {
				return
			}
		}
	}
}

// slice returns the items in a slice of just their size.
func (c *chunks[T]) slice() []T { return slices.Concat(append(c.full, c.last)...) }

// withRoom returns a long list of results with room for another entry's. It aims at the length
// that the list will have if the rest of the file is like the part so far.
func (s *source) withRoom(results []schema.Result) []schema.Result {
	const (
		entryResults = 64   // more than most entries give
		margin       = 1.05 // for entries that vary in length
		leastGrowth  = 1.25 // as append has it, so that time stays linear
		mostGrowth   = 6    // bounds the waste where the file goes on to another run
	)
	have := float64(len(results))
	if len(results) < chunkItems || cap(results)-len(results) >= entryResults {
		return results
	}
	want := margin * have / s.progress()
	for want > mostGrowth*have { // in equal steps, so that the last copy is a small one
		want /= mostGrowth
	}
	want = max(want, leastGrowth*have)
	return append(make([]schema.Result, 0, int(want)), results...)
}
