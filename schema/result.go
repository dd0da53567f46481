package schema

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
