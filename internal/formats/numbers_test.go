package formats_test

import (
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/formats"
	"github.com/benchdb/benchdb/schema"
)

func TestRead_TellsADecimalCommaFromThousands(t *testing.T) {
	nsight := func(separator, value string) string {
		const rows = "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,7,k,Duration,ns,"
		return strings.ReplaceAll(rows, ",", separator) + `"` + value + "\"\n"
	}
	for _, c := range []struct{ text, decimal, want string }{
		{text: nsight(",", "1,500"), want: "k cuda [1500]"},
		{text: nsight(",", "1,234,567.25"), want: "k cuda [1.23456725e+06]"},
		{text: nsight(",", "12,50"), want: "k cuda [12.5]"},
		{text: nsight(",", "1.500,25"), want: "k cuda [1500.25]"},
		{text: nsight(",", "1.500"), decimal: "comma", want: "k cuda [1500]"},
		{text: nsight(";", "1,500"), want: "k cuda [1.5]"},
		{text: nsight(";", "1,500"), decimal: "point", want: "k cuda [1500]"},
		{text: nsight(";", "1,500.25"), want: "k cuda [1500.25]"},
		{text: `{"counter-value":"2,500000","unit":"msec","event":"task-clock"}`, want: "command perf (cpu_time) ~2.5e+06"},
		{text: "Metric,avg,min,max,p99\nRequest Latency (ms),\"2,50\",1,3,3\n", want: "llm rate=unknown aiperf ~2.5e+06"},
		{text: "N;Ours (GB/s)\n256;1.234,5\n", want: "triton N=256 Ours (throughput) ~1.2345e+12 higher"},
	} {
		var records []schema.Record
		keep := func(r schema.Record) error {
			records = append(records, r)
			return nil
		}
		options := formats.Options{CSV: formats.CSVOptions{Decimal: c.decimal}}

		_, err := formats.Input{Path: "-"}.Read(t.Context(), strings.NewReader(c.text), options, keep)

		if got := describe(records); err != nil || got != c.want {
			t.Errorf("%q with --decimal %q:\ngot  %s, %v\nwant %s", c.text, c.decimal, got, err, c.want)
		}
	}
}

func TestRead_WarnsOfALaunchWithNoDuration(t *testing.T) {
	const text = "ID,Process ID,Kernel Name,Metric Name,Metric Unit,Metric Value\n0,7,k,Duration,ns,5\n1,7,k,Duration,ns,n/a\n"

	warnings, err := formats.Input{Path: "-"}.Read(t.Context(), strings.NewReader(text), formats.Options{}, discard)

	if err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], ":3: k: the duration") {
		t.Errorf("Read() = %q, %v; want a warning of line 3", warnings, err)
	}
}
