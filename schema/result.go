package schema

import (
	"math"
	"slices"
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
	// Suspect is for a time that cannot be true.
	Suspect Status = "suspect"
)

// BrokenStatuses lists the statuses of a benchmark that was tried and did not work.
func BrokenStatuses() []Status { return []Status{Failed, Wrong, Timeout, Suspect} }

// Broken reports whether s is one of the [BrokenStatuses].
func (s Status) Broken() bool { return slices.Contains(BrokenStatuses(), s) }

// Valid reports whether s is one of the statuses.
func (s Status) Valid() bool { return s == OK || s == Unavailable || s == Skipped || s.Broken() }

// Better is the direction in which a metric improves; empty when unknown.
type Better string

// The directions.
const (
	Lower  Better = "lower"
	Higher Better = "higher"
)

// Valid reports whether b is one of the directions, or unknown.
func (b Better) Valid() bool { return b == "" || b == Lower || b == Higher }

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
	Reported *Reported `json:"reported,omitempty"`
}

// Attrs holds what is known of a result beyond its figures.
type Attrs struct {
	Description   string   `json:"description,omitempty"`
	Clock         string   `json:"clock,omitempty"`
	Software      bool     `json:"software,omitempty"` // the device is emulated on the CPU
	Exact         bool     `json:"exact,omitempty"`    // its source says that it has no noise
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
	Settings      Labels   `json:"settings,omitempty"` // those that tuning chose
	Details       Labels   `json:"details,omitempty"`  // a source's or a device's own readings

	Load     *Load     `json:"load,omitempty"`
	Requests []Request `json:"requests,omitempty"` // only the metric "requests" has them
}

// JSON returns a as an object.
func (a *Attrs) JSON() string {
	if a == nil {
		return "{}"
	}
	spelled := *a
	spelled.Settings, spelled.Details = a.Settings.valid(), a.Details.valid()
	return marshal(spelled)
}

// Finite reports whether x is a known, finite figure.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
