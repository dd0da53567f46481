package schema

import (
	"encoding/json"
	"math"
)

// Summary describes a result's values. A figure that is unknown is NaN, so
// start from [NewSummary].
type Summary struct {
	Min, P50, P90, P95, P99, Max, Mean, Stddev, CV float64
}

// SummaryNames are the column names of [Summary.Fields].
var SummaryNames = [...]string{"min", "p50", "p90", "p95", "p99", "max", "mean", "stddev", "cv"}

// NewSummary returns a summary in which every figure is unknown.
func NewSummary() *Summary {
	s := new(Summary)
	for _, field := range s.Fields() {
		*field = math.NaN()
	}
	return s
}

// Fields returns the figures in the order of [SummaryNames].
func (s *Summary) Fields() [len(SummaryNames)]*float64 {
	return [...]*float64{&s.Min, &s.P50, &s.P90, &s.P95, &s.P99, &s.Max, &s.Mean, &s.Stddev, &s.CV}
}

// Typical is the figure that queries rank by: the median, else the mean.
func (s *Summary) Typical() float64 {
	if math.IsNaN(s.P50) {
		return s.Mean
	}
	return s.P50
}

// MarshalJSON writes the figures that are known.
func (s *Summary) MarshalJSON() ([]byte, error) {
	known := map[string]float64{}
	for i, field := range s.Fields() {
		if Finite(*field) {
			known[SummaryNames[i]] = *field
		}
	}
	return json.Marshal(known)
}

// UnmarshalJSON reads the figures that are present, and leaves the rest unknown.
func (s *Summary) UnmarshalJSON(data []byte) error {
	var known map[string]*float64
	if err := json.Unmarshal(data, &known); err != nil {
		return err
	}
	*s = *NewSummary()
	for i, field := range s.Fields() {
		if v := known[SummaryNames[i]]; v != nil {
			*field = *v
		}
	}
	return nil
}
