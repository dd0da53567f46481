package schema_test

import (
	"testing"

	"github.com/benchdb/benchdb/internal/schema"
)

// The id is part of the file format: a new one would cut every stored history in two.
func TestSeries_IDNeverChanges(t *testing.T) {
	s := schema.Series{Machine: "box", Benchmark: "sort", Params: schema.Labels{"n": "100"}.Params(), Impl: "simd", Threads: 1, Backend: "cpu", Metric: "time", Unit: "ns"}
	if got := s.ID(); got != 6193159859334959 {
		t.Errorf("ID() = %d", got)
	}
}

func TestMachineName(t *testing.T) {
	if got := schema.MachineName("Intel(R) Core(TM) i7-8750H CPU @ 2.20GHz", 12, "Darwin", "x86_64"); got != "intel-core-i7-8750h-12c-darwin-amd64" {
		t.Errorf("got %s", got)
	}
	if got := schema.MachineName("", 0, "", ""); got != schema.UnknownMachine {
		t.Errorf("got %s", got)
	}
}
