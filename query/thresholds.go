package query

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/benchdb/benchdb/internal/glob"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// The smallest changes that matter, as fractions, unless a [Threshold] says otherwise.
// For the metric "allocs" it is 0: one more allocation counts.
const (
	// DefaultMinEffect is for a comparison. Builds of equal code differ by about as much.
	DefaultMinEffect = 0.03
	// DefaultChangeMinEffect is for a history, which can show less than one comparison can.
	DefaultChangeMinEffect = 0.01
	// instructionsMinEffect is for the metric "instructions", which neither the machine's load nor a build's layout moves.
	instructionsMinEffect = 0.005
)

// Threshold is a [[threshold]] of benchdb.toml.
type Threshold struct {
	// Benchmark and Metric are globs. One that is empty matches everything.
	Benchmark string `toml:"benchmark"`
	Metric    string `toml:"metric"`
	// MinEffect, if not nil, is the smallest change that matters.
	MinEffect *float64 `toml:"min_effect"`
	// Better, if not empty, replaces the stored direction.
	Better schema.Better `toml:"better"`
}

// Validate reports a threshold that makes no sense. A question that is given it does so too.
func (t Threshold) Validate() error {
	if t.MinEffect != nil && !(*t.MinEffect >= 0) || !t.Better.Valid() {
		return misuse.Errorf("min_effect must be a fraction from 0 up, and better lower or higher")
	}
	return nil
}

// thresholds are those of one question, ready to match.
type thresholds struct {
	defaultMinEffect float64
	rules            []thresholdRule
}

type thresholdRule struct {
	Threshold
	benchmark, metric *regexp.Regexp
}

func compileThresholds(given []Threshold, defaultMinEffect float64) (thresholds, error) {
	compiled := thresholds{defaultMinEffect: defaultMinEffect}
	for i, t := range given {
		if err := t.Validate(); err != nil {
			return compiled, fmt.Errorf("threshold %d: %w", i+1, err)
		}
		compiled.rules = append(compiled.rules, thresholdRule{
			Threshold: t,
			benchmark: glob.Compile(cmp.Or(t.Benchmark, "*")),
			metric:    glob.Compile(cmp.Or(t.Metric, "*")),
		})
	}
	return compiled, nil
}

// of returns a series' minimum effect and better direction, given the one that it was stored with.
func (t thresholds) of(s *schema.Series, stored schema.Better) (minEffect float64, better schema.Better) {
	minEffect, better = t.defaultMinEffect, stored
	switch s.Metric {
	case "allocs":
		minEffect = 0
	case vocab.Instructions:
		minEffect = instructionsMinEffect
	}
	for _, rule := range t.rules {
		if !rule.benchmark.MatchString(s.Benchmark) || !rule.metric.MatchString(s.Metric) {
			continue
		}
		if rule.MinEffect != nil {
			minEffect = *rule.MinEffect
		}
		better = cmp.Or(rule.Better, better)
	}
	return minEffect, better
}
