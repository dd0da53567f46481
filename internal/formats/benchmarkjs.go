package formats

import (
	"regexp"

	"github.com/benchdb/benchdb/schema"
)

var benchmarkJSResult = regexp.MustCompile(`^\s*(\S.*) x ([\d,.]+) ops/sec (?:±|\+/-|.{1,4}?)([\d.]+%) \((\d+) runs? sampled\)`)

func benchmarkJSFormat() format {
	start := func(run *builder) benchmarkJS { return benchmarkJS{run} }
	return format{name: "benchmarkjs", isFresh: true, console: &consoleForm{[]string{" ops/sec "}, benchmarkJSResult, byLines(start)}}
}

type benchmarkJS struct{ run *builder }

func (b benchmarkJS) line(n int, text string) {
	if found := benchmarkJSResult.FindStringSubmatch(text); found != nil {
		series := b.run.row(n, schema.Series{Benchmark: found[1]}, nil)
		rate, _ := rateOf("ops/s")
		b.run.summary(series, rate, numberOf(found[4]), map[string]number{"mean": numberOf(found[2])})
		b.run.describe(series, rate, "error", found[3])
	}
}
