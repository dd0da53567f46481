//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/store/storetest"
	"github.com/benchdb/benchdb/internal/test/testenv"
	"github.com/benchdb/benchdb/schema"
)

// generate adds runs of 1,000 series of 100 samples to the folder's database, and returns the time spent storing them.
// Each transaction holds the given number of runs.
func (p program) generate(from, to, together int) (spent time.Duration) {
	db, rng := storetest.MustCreateAt(p, p.path("benchdb.sqlite")), rand.New(rand.NewPCG(2, uint64(from)))
	results := make([]schema.Result, 1000)
	for i := range results {
		results[i] = storetest.Timed(fmt.Sprint("op", i/4), []string{"scalar", "a", "b", "c"}[i%4], make([]float64, 100)...)
	}
	fill := func(day int) {
		for i, r := range results {
			level := 4e5 / float64(1+i%4) * (1 + 0.02*rng.NormFloat64())
			if i%50 == 0 && day > 10+i/2 {
				level *= 1.15
			}
			for j := range r.Samples {
				r.Samples[j] = schema.Sample{Value: float64(int(level*(1+0.03*rng.ExpFloat64()))) / 37, Iterations: 37, Round: int32(j / 5)}
			}
		}
	}
	begin := time.Now()
	for first := from; first < to; first += together {
		if err := db.Write(p.Context(), func(tx *store.Tx) (err error) {
			for day := first; day < min(to, first+together) && err == nil; day++ {
				run, start := storetest.Run(day), time.Now()
				fill(day)
				run.Commit, run.Branch, spent = fmt.Sprintf("%08x", uint32(day+1)*2654435761), "main", spent-time.Since(start)
				_, _, err = tx.Merge(p.Context(), &schema.Record{Run: run, Results: results})
			}
			return err
		}); err != nil {
			p.Fatal(err)
		}
	}
	_ = db.Close()
	return spent + time.Since(begin)
}

// BenchmarkScale takes some minutes, and 2 GB of disk. Run it with -benchtime 1x -v.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		p, done, bulk, spent := built(b), 0, 0, time.Duration(0)
		for _, runs := range []int{100, 500, 1000} {
			spent, bulk, done = spent+p.generate(done, runs-20, 40), bulk+runs-20-done, runs
			alone := p.generate(runs-20, runs, 1)
			if runs == 500 {
				reportCost(b, p)
				continue
			}
			info, _ := os.Stat(p.path("benchdb.sqlite"))
			b.Logf("%d runs: recorded %.1fM samples/s at 40 runs a transaction, and %.1fM at one; %.1f bytes a sample",
				runs, float64(bulk)/10/spent.Seconds(), 2/alone.Seconds(), float64(info.Size())/float64(runs)/1e5)
			for _, line := range []string{"stats", "fastest", fmt.Sprintf("compare run:%d run:%d", runs-1, runs), "trend --benchmark op7 --impl a", "changes"} {
				ms, mib := p.cost(map[bool]int{true: 1, false: 9}[line == "changes"], strings.Fields("./benchdb "+line+" --format json")...)
				b.Logf("  %s: %.0f ms, %.0f MiB", line, ms, mib)
			}
			if runs == 100 {
				b.ReportMetric(besideDuckDB(b, p), "duckdb/summaries")
			}
		}
	}
}

// besideDuckDB returns DuckDB's time to compute every result's p50, p99 and CV from rows, over benchdb's time to give them.
func besideDuckDB(b *testing.B, p program) float64 {
	ms, mib := p.cost(1, "./benchdb", "export", "--to", "parquet", "-o", "fleet")
	b.Logf("  export to parquet: %.0f ms, %.0f MiB, %s", ms, mib, strings.Fields(p.output("du", "-sh", "fleet"))[0])
	p.output("duckdb", "rows.duckdb", "-c", "CREATE TABLE samples AS SELECT result_id, unnest(sample_values) AS value FROM 'fleet/results/*/*.parquet'")
	theirs, _ := p.cost(3, "duckdb", "rows.duckdb", "-csv", "-c", "SELECT result_id, quantile_cont(value, [0.5, 0.99]), stddev(value) / avg(value) FROM samples GROUP BY 1")
	ours, _ := p.cost(3, "./benchdb", "sql", "SELECT result_id, p50, p99, cv FROM results", "--format", "csv")
	b.Logf("  p50, p99 and CV of every result: %.0f ms, DuckDB %.0f ms", ours, theirs)
	return theirs / ours
}

func reportCost(b *testing.B, p program) {
	ms, mib := p.cost(1, "./benchdb", "report")
	info, _ := os.Stat(p.path("report.html"))
	b.Logf("500 runs: report built in %.0f ms and %.0f MiB, %.1f MB", ms, mib, float64(info.Size())/1e6)
	for browser, name := range map[string]string{"chrome": "chromium", "firefox": "firefox-esr"} {
		script := filepath.Join(testenv.Root(), "charts", "browser", "speed.js")
		b.Log("  in", name, p.output("env", "BROWSER="+browser, "BROWSER_PATH="+testenv.Program(b, name), "node", script, "report.html"))
	}
}

// BenchmarkFleet logs each command's memory as machines of 1,000 series are added. Run it with -benchtime 1x -v.
func BenchmarkFleet(b *testing.B) {
	for b.Loop() {
		p, done := built(b), 0
		results := make([]schema.Result, 1000)
		for i := range results {
			results[i] = storetest.Timed(fmt.Sprint("op", i/4), []string{"scalar", "a", "b", "c"}[i%4], 5, 6, float64(7+i))
		}
		for _, machines := range []int{20, 200} {
			db := storetest.MustCreateAt(b, p.path("benchdb.sqlite"))
			for ; done < machines; done++ {
				for day := range 2 {
					run := storetest.Run(day)
					run.Machine = fmt.Sprint("box", done)
					storetest.MustAdd(b, db, run, results...)
				}
			}
			_ = db.Close()
			var costs []string
			for _, line := range []string{
				"stats --format csv", "stats", "fastest --format csv", "speedup --summary", "trend --format csv", "changes", "compare run:1 run:2",
				"report", "export --to json", "check", "merge benchdb.sqlite --db copy.sqlite",
			} {
				_, mib := p.cost(1, strings.Fields("./benchdb "+line)...)
				costs = append(costs, fmt.Sprintf("%s %.0f", line, mib))
			}
			b.Logf("%d machines, MiB: %s", machines, strings.Join(costs, "; "))
		}
	}
}
