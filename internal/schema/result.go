package schema

import (
	"math"
	"strings"
)

// Status says whether a result holds a measurement. Only OK is ranked or compared.
type Status string

// The statuses of a result.
const (
	OK          Status = "ok"
	Unavailable Status = "unavailable"
	Skipped     Status = "skipped"
	Failed      Status = "failed"
	Wrong       Status = "wrong"
	Timeout     Status = "timeout"
)

// Broken reports whether the benchmark was tried and did not work.
func (s Status) Broken() bool { return s == Failed || s == Wrong || s == Timeout }

// Better is the direction in which a metric improves; empty when unknown.
type Better string

// The directions.
const (
	Lower  Better = "lower"
	Higher Better = "higher"
)

// Result is one series in one run.
type Result struct {
	Series
	Better     Better   `json:"better,omitempty"`
	Status     Status   `json:"status"`
	Note       string   `json:"note,omitempty"`
	StopReason string   `json:"stop_reason,omitempty"`
	FLOPs      float64  `json:"flops,omitempty"` // per operation; 0 when unknown
	Bytes      float64  `json:"bytes,omitempty"` // per operation; 0 when unknown
	Attrs      *Attrs   `json:"attrs,omitempty"`
	Samples    []Sample `json:"samples,omitempty"`
	// Reported holds the aggregates of a source that gave no raw samples.
	Reported *Summary `json:"reported,omitempty"`
}

// Sample is one measured value per operation.
type Sample struct {
	Value      float64 `json:"value"`
	Iterations int64   `json:"iterations,omitempty"` // operations behind Value; 0 when unknown
	Round      int32   `json:"round"`
	Flags      Flags   `json:"flags,omitempty"`
}

// Values returns the values of samples in a new slice.
func Values(samples []Sample) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = s.Value
	}
	return values
}

// Rounds returns the values of samples by round, in order of first appearance.
func Rounds(samples []Sample) [][]float64 {
	rounds, values := make([][]float64, 0, min(len(samples), 24)), Values(samples)
	var index map[int32]int // needed only once a round comes out of order
	for start, end := 0, 0; start < len(samples); start = end {
		round := samples[start].Round
		for end < len(samples) && samples[end].Round == round {
			end++
		}
		if index == nil && int(round) != len(rounds) {
			index = map[int32]int{}
			for i := range rounds {
				index[int32(i)] = i
			}
		}
		if i, again := index[round]; again {
			rounds[i] = append(rounds[i], values[start:end]...)
			continue
		}
		if index != nil {
			index[round] = len(rounds)
		}
		rounds = append(rounds, values[start:end:end])
	}
	return rounds
}

// Flags marks samples that are kept but deserve doubt.
type Flags uint8

// The flags of a sample.
const (
	Throttled Flags = 1 << iota // the device ran below its clock
	Burst                       // a stream arrived all at once
	Estimate                    // derived from a guess or a bound, not measured exactly
)

var flagNames = [...]string{"throttled", "burst", "estimate"}

// String lists the flags, separated by commas.
func (f Flags) String() string {
	var names []string
	for i, name := range flagNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// ParseFlags reverses [Flags.String].
func ParseFlags(text string) Flags {
	var f Flags
	for i, name := range flagNames {
		if strings.Contains(text, name) {
			f |= 1 << i
		}
	}
	return f
}

// MarshalText implements encoding.TextMarshaler.
func (f Flags) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Flags) UnmarshalText(text []byte) error {
	*f = ParseFlags(string(text))
	return nil
}

// Attrs holds what is known of a result beyond its figures.
type Attrs struct {
	Description   string   `json:"description,omitempty"`
	Clock         string   `json:"clock,omitempty"`
	Software      bool     `json:"software,omitempty"` // the device is emulated on the CPU
	Elements      float64  `json:"elements,omitempty"` // output elements per operation
	MaxError      *float64 `json:"max_error,omitempty"`
	Tolerance     float64  `json:"tolerance,omitempty"`
	Checked       float64  `json:"checked,omitempty"` // share of the output compared element by element
	AllocsPerOp   *float64 `json:"allocs_per_op,omitempty"`
	AllocBytes    *float64 `json:"alloc_bytes_per_op,omitempty"`
	PeakMemory    int64    `json:"peak_memory_bytes,omitempty"`
	ThreadsUsed   int      `json:"threads_used,omitempty"`
	ReportedCount int64    `json:"reported_count,omitempty"` // samples that a source counted but did not give
	Errors        int      `json:"errors,omitempty"`
	Details       Labels   `json:"details,omitempty"` // a source's or a device's own readings
}

// JSON returns a as an object.
func (a *Attrs) JSON() string {
	if a == nil {
		return "{}"
	}
	return marshal(*a)
}

// Finite reports whether x is a known, finite figure.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
