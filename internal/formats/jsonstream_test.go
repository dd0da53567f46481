package formats_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/formats"
)

// llamaDefaults are the params of a prompt of 8 tokens, from a release of llama-bench that states no settings.
const llamaDefaults = "cpu_mask=0x0 cpu_strict=false devices=auto embeddings=false flash_attn=false n_cpu_moe=0 n_depth=0 n_prompt=8 " +
	"no_host=false no_kv_offload=false no_op_offload=0 poll=50 tensor_buft_overrides=none use_mmap=true"

func TestJSON_ReadsKeysInAnyOrderAndBareWords(t *testing.T) {
	for _, c := range [][2]string{
		{`{"results":[{"exit_codes":[0, 0],"times":[.5, 1e-9],"command":"a"}]}`, "command a [5e+08] [1]"},
		{`{"results":[{"command":"a","times":null,"parameters":null,"mean":1}]}`, "command a ~1e+09"},
		{`{"benchmarks":[{"x":-nan(ind),"y":-Infinity,"z":-.5,"real_time":2,"name":"NaN .5"}]}`,
			"NaN .5 (z) [-0.5]; NaN .5 [2]"},
		{`{"entries":[{"p50_latency_ms":1,"runtime":"Vllm"}],"model":"m"}`, "llm model=m vllm ~1e+06"},
		{`{"benchmarks":[{"states":[{"is_skipped":true,"skip_reason":"no","device":3}],"name":"k"}],
			"devices":[{"name":"G","id":3}]}`, "k cuda skipped: no"},
		{`[{"primaryMetric":{"rawData":[[],[1],[],[2,3]],"scoreUnit":"ns/op"},"benchmark":"b"}]`, "b [1] [2 3]"},
		{`{"samples_ns":[1,2],"n_prompt":8}` + "\n" + `{"samples_ns":[3],"n_prompt":8}`,
			"pp8 " + llamaDefaults + " llama.cpp [1 2] [3]"},
		{`window.BENCHMARK_DATA = {"entries":{"z":[{"benches":[{"value":1,"unit":"ns","name":"a;"}]}],
			"b":[{"benches":[{"value":2,"unit":"ns","name":"a"}]}]}};` + "\n", "a suite=b ~2 | a; suite=z ~1"},
	} {
		if records, err := formats.Parse("f", []byte(c[0])); err != nil || describe(records) != c[1] {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", c[0], describe(records), err, c[1])
		}
	}
}

func TestJSON_NamesTheLineFarIntoAFile(t *testing.T) {
	const entries = 5000 // more than any buffer or chunk holds
	var start strings.Builder
	start.WriteString("a log\n{\"benchmarks\": [\n")
	for i := range entries {
		fmt.Fprintf(&start, "  {\"name\": \"a%d\", \"real_time\": .5, \"x\": inf},\n", i)
	}
	for end, want := range map[string]string{
		"{\"name\": \"b\",\n\"real_time\": -1}]}": "b: its time is",
		"{\"name\": 1 2}\n]}":                     "not JSON: invalid character '2'",
		"7\n]}":                                   `unexpected number in "benchmarks": want an object`,
		"{\"name\": \"b\n\"}]}":                   "not JSON",
		"{\"name\":\n\n":                          "the JSON is cut short",
	} {
		want = fmt.Sprintf("f:%d: %s", entries+3, want)
		if _, err := formats.Parse("f", []byte(start.String()+end)); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v, want %q", end, err, want)
		}
	}
}

func TestJSON_KeepsALongListInOrder(t *testing.T) {
	times := make([]string, 10_000)
	for i := range times {
		times[i] = fmt.Sprint(i)
	}
	records, err := formats.Parse("f", []byte(`{"results":[{"command":"a","times":[`+strings.Join(times, ",")+`]}]}`))
	if err != nil || len(records[0].Results[0].Samples) != len(times) {
		t.Fatalf("Parse() = %d runs, %v", len(records), err)
	}
	for i, sample := range records[0].Results[0].Samples {
		if sample.Value != float64(i)*1e9 || int(sample.Round) != i {
			t.Fatalf("sample %d is %+v", i, sample)
		}
	}
}
