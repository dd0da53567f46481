package seq_test

import (
	"cmp"
	"errors"
	"fmt"
	"testing"

	"github.com/benchdb/benchdb/internal/seq"
)

func TestAhead_KeepsTheOrderAndGivesEitherSidesError(t *testing.T) {
	broken, full := errors.New("broken"), errors.New("full")
	ended := false
	numbers := seq.Stream[int](func(yield func(int) error) error {
		defer func() { ended = true }()
		return cmp.Or(seq.Of([]int{1, 2, 3})(yield), broken)
	})
	if got, err := numbers.Ahead().All(); fmt.Sprint(got) != "[1 2 3]" || !errors.Is(err, broken) {
		t.Errorf("got %v and %v, want [1 2 3] and %v", got, err, broken)
	}
	ended = false
	if err := numbers.Ahead()(func(int) error { return full }); !errors.Is(err, full) || !ended {
		t.Errorf("got %v, and ended is %t; want %v once the stream has ended", err, ended, full)
	}
}

func TestPeek_GivesEveryItemFromOneReading(t *testing.T) {
	for _, failure := range []error{nil, errors.New("broken")} {
		for n, want := range []string{"[]", "[1]", "[1 2]", "[1 2 3]", "[1 2 3]"} {
			readings := 0
			numbers := seq.Stream[int](func(yield func(int) error) error {
				readings++
				return cmp.Or(seq.Of([]int{1, 2, 3})(yield), failure)
			})
			first, all, stop := numbers.Peek(n)
			got, err := all.All()
			stop()
			if fmt.Sprint(first) != want || fmt.Sprint(got) != "[1 2 3]" || !errors.Is(err, failure) || readings != 1 {
				t.Errorf("Peek(%d) gave %v, then %v and %v, in %d readings; want %s, then all and %v, in 1", n, first, got, err, readings, want, failure)
			}
		}
	}
}
