package sampler

import (
	"context"
	"slices"
	"time"

	"github.com/benchdb/benchdb/schema"
)

// Subject is one thing that the sampler times.
type Subject struct {
	// Result names the series of its elapsed time. The sampler fills in the rest.
	Result schema.Result
	// Measure performs n operations and returns what it saw.
	Measure func(ctx context.Context, n int) (Observation, error)
	// Batch says that Measure takes any n, not just 1.
	Batch bool
	// LeastBatch, if more than the clock needs, is how long a batch must last.
	LeastBatch time.Duration
	// OwnProcess says that each sample is a process, and so a round of its own.
	OwnProcess bool
	// Cost, if known, is the wall time of one operation. A subject that gives
	// it is skipped when three samples cannot fit the budget.
	Cost time.Duration

	extras []schema.Result
	batch  int
	spent  time.Duration
	round  int32
}

// Observation is one sample of elapsed time, with the other metrics that came with it.
type Observation struct {
	Elapsed time.Duration
	Flags   schema.Flags
	Extras  []Figure
}

// Timing returns the result of a series' wall time, yet to be measured.
func Timing(series schema.Series, attrs schema.Attrs) schema.Result {
	series.Metric, series.Unit = schema.MetricTime, schema.Nanoseconds
	return schema.Result{Series: series, Better: schema.Lower, Attrs: &attrs}
}

// Done reports whether s has its status, and so needs no more sampling.
func (s *Subject) Done() bool { return s.Result.Status != "" }

func (s *Subject) keep(o Observation) {
	s.Result.Samples = append(s.Result.Samples, schema.Sample{
		Value: float64(o.Elapsed) / float64(s.batch), Iterations: int64(s.batch), Round: s.round, Flags: o.Flags,
	})
	for _, f := range o.Extras {
		i := slices.IndexFunc(s.extras, func(r schema.Result) bool { return r.Metric == f.Metric })
		if i < 0 {
			i = len(s.extras)
			s.extras = append(s.extras, schema.Result{Series: s.Result.Series, Better: f.Better, Attrs: s.Result.Attrs})
			s.extras[i].Metric, s.extras[i].Unit = f.Metric, f.Unit
		}
		s.extras[i].Samples = append(s.extras[i].Samples, schema.Sample{Value: f.Value, Iterations: 1, Round: s.round, Flags: f.Flags})
	}
}

// Results returns a result for each metric, or nothing if sampling was interrupted.
func (s *Subject) Results() []schema.Result {
	if !s.Done() {
		return nil
	}
	results := []schema.Result{s.Result}
	for _, extra := range s.extras {
		extra.Status, extra.StopReason = s.Result.Status, s.Result.StopReason
		results = append(results, extra)
	}
	return results
}
