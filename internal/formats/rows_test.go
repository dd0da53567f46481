package formats_test

import (
	"testing"

	"github.com/benchdb/benchdb/internal/formats"
)

func TestParse_KeepsEachRowOfOneName(t *testing.T) {
	jmh := func(first, second string) string {
		const opening = `{"benchmark":"b","primaryMetric":{"scoreUnit":"ns/op",`
		return "[" + opening + first + "}}," + opening + second + "}}]"
	}
	const jmhTable = "Benchmark,Mode,Score,Unit\nb,avgt,1,ns/op\nb:gc.count,avgt,2,counts\nb,avgt,3,ns/op\nb:gc.count,avgt,4,counts\n"
	const realizar = `{"entries":[{"runtime":"Vllm","p50_latency_ms":1},{"runtime":"Vllm","p50_latency_ms":9}]}`
	for text, want := range map[string]string{
		jmh(`"score":1`, `"score":9`):             "b #2 ~9; b ~1",
		jmh(`"rawData":[[1]]`, `"rawData":[[9]]`): "b [1] [9]",
		jmhTable: "b #2 jmh_mode=avgt (gc.count) ~4; b #2 jmh_mode=avgt ~3; b jmh_mode=avgt (gc.count) ~2; b jmh_mode=avgt ~1",
		realizar: "llm vllm #2 ~9e+06; llm vllm ~1e+06",
	} {
		if got := describe(mustParse(t, text)); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", text, got, want)
		}
	}
}

func TestParse_NamesAnUnboundedRateInOneWay(t *testing.T) {
	const figures = `"completed":3,"request_throughput":2,"total_input_tokens":0}`
	for load, want := range map[string]string{
		`"request_rate":"inf"`:                     "rate=inf",
		`"request_rate":Infinity`:                  "rate=inf",
		`"request_rate":"inf","max_concurrency":4`: "concurrency=4",
	} {
		if got := mustParse(t, "{"+load+","+figures)[0].Results[0].Params.String(); got != want {
			t.Errorf("%s has the params %s, want %s", load, got, want)
		}
	}
}

func TestOptions_RefuseTwoColumnsForOneField(t *testing.T) {
	for _, o := range []formats.CSVOptions{{NameColumn: []string{"a", "b"}}, {RoundColumn: []string{"a", "b"}}} {
		if err := (formats.Options{CSV: o}).Validate(); err == nil {
			t.Errorf("Validate(%+v) = nil; want an error, since rows that differ in one of them would be pooled", o)
		}
	}
}
