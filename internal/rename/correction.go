package rename

import (
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/schema"
)

// Correction gives the series that an earlier release stored of one source the names that they get today.
type Correction struct {
	Source string
	// It is for the series that have one of the Keys among their params, or else are of the Benchmark and have any.
	Keys      []string
	Benchmark string
	// Apply returns each series as it is today. It must leave alone those that are so already.
	Apply func([]schema.Series) []schema.Series
}

// WithoutParams returns the Apply that takes some out.
func WithoutParams(keys ...string) func([]schema.Series) []schema.Series {
	return func(stored []schema.Series) []schema.Series {
		return seq.Map(stored, func(s schema.Series) schema.Series {
			params := s.Params.Labels()
			for _, key := range keys {
				delete(params, key)
			}
			s.Params = params.Params()
			return s
		})
	}
}
