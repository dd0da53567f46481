package rename

import (
	"testing"

	"github.com/benchdb/benchdb/schema"
)

func TestRules_Apply(t *testing.T) {
	rules := Rules{
		{From: "Decode", To: "Read"},
		{From: "Parse", To: "Decode"},
		{From: "Parse/odd", To: "Odd"},
		{From: "BenchmarkSort", To: "BenchmarkSort/std"},
	}
	for stored, want := range map[string]string{
		"Parse":       "Read",
		"Parse/small": "Read/small",
		"Parse/odd":   "Odd",
		"ParseAll":    "ParseAll",
		"Sort":        "Sort/std",
		"Sort/std":    "Sort/std",
		"Sort/radix":  "Sort/radix",
	} {
		if got := rules.Apply(schema.Series{Benchmark: stored}).Benchmark; got != want {
			t.Errorf("%s becomes %s, want %s", stored, got, want)
		}
	}
}

func TestRules_ApplyToOtherFields(t *testing.T) {
	rules := Rules{{From: "old", To: "new", Field: Impl}, {From: "lib", To: "lib/v2", Field: "pkg"}}
	got := rules.Apply(schema.Series{Benchmark: "old", Impl: "old", Params: `{"n":"lib","pkg":"lib"}`})
	if want := (schema.Series{Benchmark: "old", Impl: "new", Params: `{"n":"lib","pkg":"lib/v2"}`}); got != want {
		t.Errorf("Apply() = %+v, want %+v", got, want)
	}
}
