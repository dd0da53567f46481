package seq_test

import (
	"fmt"
	"testing"

	"github.com/benchdb/benchdb/internal/seq"
)

func TestGroupBy_JoinsScatteredItemsAndLeavesItsInputAlone(t *testing.T) {
	items := []int{1, 3, 2, 5, 4}
	groups := seq.GroupBy(items, func(n int) int { return n % 2 })
	if got, want := fmt.Sprint(groups, items), "[[1 3 5] [2 4]] [1 3 2 5 4]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBatches_KeepEveryGroupWhole(t *testing.T) {
	batches := seq.Batches([]string{"a", "bb", "ccccc", "d"}, 3, func(s string) int { return len(s) })
	if got, want := fmt.Sprint(batches), "[[a bb] [ccccc] [d]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
