package formats

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchdb/benchdb/internal/rename"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

func llamaBenchFormat() format {
	isTest := func(o *outline) bool {
		return o.has("n_prompt") && o.has("n_gen", "samples_ns") || o.has("[] n_prompt")
	}
	correct := func(stored []schema.Series) []schema.Series {
		return seq.Map(stored, func(s schema.Series) schema.Series {
			identity, _ := llamaBenchIdentity(s.Params.Labels())
			s.Params = identity.Params()
			return s
		})
	}
	return format{
		name: "llamabench", isFresh: true,
		json:       &jsonForm{isTest, readLlamaBench},
		table:      &tableForm{"n_prompt", hasColumns("n_prompt", "n_gen", "avg_ns", "avg_ts"), readLlamaBenchTable},
		unreadable: &unreadableForm{regexp.MustCompile(`\| model +\|.*\| +test \| +t/s \|`), "give it -o json"},
		correction: &rename.Correction{Source: "llamabench", Keys: llamaBenchReadings, Apply: correct},
	}
}

// llama-bench writes every setting that it has, and gains and loses some with each release.
// A series has these params, whichever release ran it.
var (
	llamaBenchNames = strings.Fields(`model model_type n_prompt n_gen n_batch n_ubatch type_k type_v
		n_gpu_layers split_mode main_gpu tensor_split`)
	// llamaBenchDefaults are the values that a release which lacks the setting has.
	llamaBenchDefaults = schema.Labels{
		"n_depth": "0", "n_cpu_moe": "0", "cpu_mask": "0x0", "poll": "50", "devices": "auto",
		"tensor_buft_overrides": "none", "no_op_offload": "0", "cpu_strict": "false", "no_kv_offload": "false",
		"flash_attn": "false", "embeddings": "false", "no_host": "false", "use_mmap": "true",
	}
	llamaBenchReadings = []string{"model_size", "model_n_params"}
)

// llamaBenchIdentity splits a test's params from its other settings and readings. CSV has 0 and 1 where JSON has false and true.
func llamaBenchIdentity(all schema.Labels) (identity, others schema.Labels) {
	identity, others = maps.Clone(llamaBenchDefaults), schema.Labels{}
	for key, value := range all {
		switch usual := llamaBenchDefaults[key]; {
		case usual == "true" || usual == "false":
			identity[key] = cmp.Or(map[string]string{"0": "false", "1": "true"}[value], value)
		case usual != "" || slices.Contains(llamaBenchNames, key):
			identity[key] = value
		default:
			others[key] = value
		}
	}
	return identity, others
}

func readLlamaBenchTable(s *source, l csvLayout) error {
	all := s.newRuns()
	if err := l.objects(s, func(_ int, row object) error { return llamaBenchTest{row: row}.add(all) }); err != nil {
		return err
	}
	return all.finish()
}

// llamaBenchTest is a test's settings and figures, and apart from them its lists of samples.
type llamaBenchTest struct {
	row     object
	samples map[string]numbers
}

func (t *llamaBenchTest) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	t.row, t.samples = object{}, map[string]numbers{}
	return eachMember(dec, func(key string) error {
		if strings.HasPrefix(key, "samples_") && dec.PeekKind() == '[' {
			var list numbers
			err := list.UnmarshalJSONFrom(dec)
			t.samples[key] = list
			return err
		}
		return t.row.read(key, dec)
	})
}

// readLlamaBench reads a list of tests, or tests one after another.
func readLlamaBench(s *source) error {
	all := s.newRuns()
	add := func(t llamaBenchTest) error { return t.add(all) }
	err := s.documents(jsonDialect{}, func(r *jsonReader) error {
		file := entry(s, add)
		if r.dec.PeekKind() == '[' {
			file = entries(s, add)
		}
		return r.decode(&file)
	})
	if err != nil {
		return err
	}
	return all.finish()
}

func (t llamaBenchTest) add(all *runs) error {
	row := t.row
	params := row.labels()
	take := func(key string) string {
		defer delete(params, key)
		return params[key]
	}
	commit := take("build_commit")
	build := take("build_number")
	cpu := take("cpu_info")
	gpu := take("gpu_info")
	date := take("test_time")
	run, isNew := all.get(commit, build, cpu)
	if isNew {
		run.Commit = commit
		run.Machine = vocab.MachineName(cpu, 0, "", "")
		run.StartedAt = all.source.when(date)
		run.Env.Set("build_number", build)
		run.Env.Set("cpu", cpu)
	}
	var phases []string // as llama-bench names its tests
	for _, phase := range [][2]string{{"pp", "n_prompt"}, {"tg", "n_gen"}} {
		if row.number(phase[1]).value > 0 {
			phases = append(phases, phase[0]+string(row[phase[1]]))
		}
	}
	params.Set("model", baseName(take("model_filename")))
	series := schema.Series{
		Benchmark: strings.Join(phases, "+"), Impl: "llama.cpp", Threads: int(row.number("n_threads").value),
		Backend: strings.ToLower(take("backends")), Device: gpu,
	}
	for key := range params {
		if key == "n_threads" || strings.HasPrefix(key, "avg_") || strings.HasPrefix(key, "stddev_") || strings.HasPrefix(key, "samples_") {
			delete(params, key)
		}
	}
	identity, others := llamaBenchIdentity(params)
	series.Params = identity.Params()
	if series = run.nextRow(0, series, others, len(t.samples) > 0); run.err != nil {
		return run.err
	}
	for i, m := range []metric{wallTime(1), tokenRate} {
		suffix := [...]string{"ns", "ts"}[i]
		if row["samples_"+suffix] != "" {
			return all.source.errorf(0, "%s: samples_%s is not a list", series.Benchmark, suffix)
		}
		run.round(series, m, t.samples["samples_"+suffix], 1)
		run.aggregate(series, m, "mean", row.number("avg_"+suffix))
		run.aggregate(series, m, "stddev", row.number("stddev_"+suffix))
	}
	for key, value := range others {
		run.describe(series, wallTime(1), key, value)
	}
	return run.err
}
