package query

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/analyse"
	"github.com/benchdb/benchdb/schema"
)

// MatrixRow is one inference runtime on one backend: its request time, and what was measured with that.
type MatrixRow struct {
	*Result
	// Workload is its model and whatever else must be equal for rows to be ranked together.
	Workload              schema.Params
	Throughput, ColdStart float64
	// Samples counts its requests, stored or only reported.
	Samples int64
}

// Matrix returns the newest result of each runtime and backend, a list for each machine and workload.
func (db *DB) Matrix(ctx context.Context, f Filter) ([][]MatrixRow, error) {
	selectsBenchmark := Filter{Benchmarks: f.Benchmarks}.series().Matcher()
	if !selectsBenchmark(&schema.Series{Benchmark: vocab.LLMBenchmark}) {
		return nil, nil
	}
	f.Benchmarks = []string{vocab.LLMBenchmark}
	f.Metrics = []string{schema.MetricTime, schema.MetricThroughput, schema.MetricColdStart}
	batches, err := db.read.Newest(ctx, db.begin(ctx, f), nil).All()
	if err != nil {
		return nil, err
	}
	results, err := db.describe(ctx, slices.Concat(batches...))
	if err != nil {
		return nil, err
	}
	rows := matrixRows(results)
	slices.SortFunc(rows, func(a, b MatrixRow) int {
		return cmp.Or(
			strings.Compare(a.Machine, b.Machine),
			order.Natural(string(a.Workload), string(b.Workload)),
			strings.Compare(a.Impl, b.Impl),
			order.Leading(vocab.CPU, a.Backend, b.Backend),
		)
	})
	contest := func(r MatrixRow) schema.Series { return schema.Series{Machine: r.Machine, Params: r.Workload} }
	return seq.GroupBy(rows, contest), nil
}

// matrixRows joins each server's newest time with the other metrics of the same run.
func matrixRows(results []*analyse.Result) []MatrixRow {
	slices.SortStableFunc(results, func(a, b *analyse.Result) int {
		return cmp.Or(order.Runs(a.Run, b.Run), order.Leading(schema.MetricTime, a.Metric, b.Metric))
	})
	newest := map[schema.Series]*MatrixRow{}
	for _, r := range results {
		server := schema.Series{Machine: r.Machine, Params: workloadOf(r.Params), Impl: r.Impl, Backend: r.Backend}
		switch row := newest[server]; {
		case r.Metric == schema.MetricTime:
			row = &MatrixRow{Result: newResult(r), Workload: server.Params, Throughput: math.NaN(), ColdStart: math.NaN()}
			row.Samples = cmp.Or(int64(row.N), row.Attrs.ReportedCount)
			newest[server] = row
		case row == nil || row.Run.ID != r.Run.ID || !r.Ranked(): // an older run's figure would pass for the newest's
		case r.Metric == schema.MetricThroughput:
			row.Throughput = r.Typical()
			row.Flags |= r.Flags
		default:
			row.ColdStart = r.Typical()
		}
	}
	return seq.Map(slices.Collect(maps.Values(newest)), func(row *MatrixRow) MatrixRow { return *row })
}

// workloadOf leaves out a concurrency of 1, as imported results do.
func workloadOf(params schema.Params) schema.Params {
	labels := params.Labels()
	if labels["concurrency"] == "1" {
		delete(labels, "concurrency")
	}
	return labels.Params()
}
