package sampler

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/benchdb/benchdb/schema"
)

func testSettings() Settings {
	s := DefaultSettings()
	s.Budget = time.Minute
	return s
}

// scripted reports the given times for one operation, over and over.
func scripted(times ...time.Duration) *Subject {
	calls := 0
	return &Subject{Measure: func(_ context.Context, n int) (Observation, error) {
		calls++
		return Observation{Elapsed: times[calls%len(times)] * time.Duration(n)}, nil
	}}
}

func TestSample_SaysWhyItStopped(t *testing.T) {
	for _, c := range []struct {
		reason string
		n      int
		change func(*Settings)
		times  []time.Duration
	}{
		{"cv", 30, func(*Settings) {}, []time.Duration{100, 101}},
		{"max_samples", 200, func(*Settings) {}, []time.Duration{100, 200}},
		{"precision", 30, func(s *Settings) { s.Precision = 0.01 }, []time.Duration{100, 100, 100, 100, 900}},
		{"samples", 7, func(s *Settings) { s.MinSamples, s.MaxSamples, s.Budget = 7, 7, 1 }, []time.Duration{100}},
		{"budget", 3, func(s *Settings) { s.Budget = 1 }, []time.Duration{100}},
	} {
		s, settings := scripted(c.times...), testSettings()
		c.change(&settings)
		if err := Sample(t.Context(), settings, []*Subject{s}); err != nil {
			t.Fatal(err)
		}
		if r := s.Result; r.Status != schema.OK || r.StopReason != c.reason || len(r.Samples) != c.n {
			t.Errorf("got %s after %d samples for %q; want %d for %q", r.Status, len(r.Samples), r.StopReason, c.n, c.reason)
		}
	}
}

func TestSample_BatchesShortOperationsEvenAfterASlowStart(t *testing.T) {
	s := scripted(slices.Insert(slices.Repeat([]time.Duration{50}, 999), 1, time.Second)...)
	s.Batch = true
	_ = Sample(t.Context(), testSettings(), []*Subject{s})
	if first := s.Result.Samples[0]; first.Value != 50 || time.Duration(first.Iterations*50) < sampleTime() {
		t.Errorf("first sample = %+v", first)
	}
}

func TestSample_InterleavesInChangingOrder(t *testing.T) {
	var order []byte
	var subjects []*Subject
	for _, name := range []byte("abc") {
		subjects = append(subjects, &Subject{OwnProcess: true, Measure: func(context.Context, int) (Observation, error) {
			order = append(order, name)
			return Observation{Elapsed: 1}, nil
		}})
	}
	settings := testSettings()
	settings.MinSamples, settings.MaxSamples, settings.Warmup = 50, 50, 0
	_ = Sample(t.Context(), settings, subjects)
	orders := map[string]bool{}
	for round := range slices.Chunk(order, 3) {
		orders[string(round)] = true
		if slices.Sort(round); string(round) != "abc" {
			t.Fatalf("a round ran %s", round)
		}
	}
	if len(orders) < 3 || len(order) != 150 {
		t.Errorf("%d calls in orders %v", len(order), orders)
	}
}
