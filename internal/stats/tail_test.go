package stats_test

import (
	"math"
	"testing"

	"github.com/benchdb/benchdb/internal/stats"
)

func TestFisher_OnTheLadyTastingTea(t *testing.T) {
	// Of the 70 ways to choose four cups of eight, one has all four right, and 17 have three or more.
	for right, want := range map[int]float64{4: 2.0 / 70, 3: 34.0 / 70, 2: 1} {
		if got := stats.Fisher(right, 4, 4-right, 4); math.Abs(got-want) > 1e-12 {
			t.Errorf("Fisher() of %d right = %v, want %v", right, got, want)
		}
	}
}

func TestStatistic_IsTheSameOfSamplesAndOfTheirSummary(t *testing.T) {
	values := []float64{5, 1, 9, 2, 30, 4}
	summary := stats.Summarize(values)
	for _, name := range stats.Statistics() {
		if s := stats.Statistic(name); s.Of(values) != s.In(&summary) {
			t.Errorf("%s is %v of the samples, and %v in their summary", name, s.Of(values), s.In(&summary))
		}
	}
}
