package stats_test

import (
	"math"
	"testing"

	"github.com/benchdb/benchdb/internal/stats"
)

func TestRankANOVA(t *testing.T) {
	for _, test := range []struct {
		name   string
		groups [][]float64
		want   float64
	}{
		{"mixed, as a t of 0.5 with 8 degrees", [][]float64{{1, 3, 5, 7, 9}, {2, 4, 6, 8, 1000}}, 0.6305},
		{"apart, as a t of 5", [][]float64{{1, 2, 3, 4, 5}, {}, {6, 7, 8, 9, 10}}, 0.0011},
		{"each constant", [][]float64{{1, 1}, {2, 2}}, 0},
		{"all equal", [][]float64{{1, 1}, {1, 1}}, 1},
		{"no repeats", [][]float64{{1}, {2}, {3}}, 1},
	} {
		if got := stats.RankANOVA(test.groups); math.Abs(got-test.want) > 1e-4 {
			t.Errorf("%s: p = %v, want %v", test.name, got, test.want)
		}
	}
}
