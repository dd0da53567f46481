package query

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/analyse"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// MatrixRow is one inference runtime on one backend under one load: its request time, and what was measured with that.
// A sweep has a row too, whose result is its highest rate.
type MatrixRow struct {
	*Result
	// Workload is its model, its load and whatever else must be equal for rows to be ranked together.
	Workload schema.Params
	// Concurrency or Rate is its load. Both are NaN for a sweep, and MaxRate is for any other row.
	Concurrency, Rate, MaxRate float64
	// Throughput is that of one request, and SystemThroughput that of all together.
	Throughput, SystemThroughput    float64
	RequestRate, Goodput, ErrorRate float64
	TTFT, TPOT, ITL                 schema.Summary
	ColdStart                       float64
	// Samples counts its requests, stored or only reported.
	Samples int64
	// Unranked says why it cannot win, though it was measured.
	Unranked string
	// Winner says that it leads all rows of its workload, and is not tied.
	Winner bool

	// figures has those that it is ranked by, with their intervals.
	figures map[string]stats.Estimate
}

// IsSweep reports whether r is the outcome of one.
func (r MatrixRow) IsSweep() bool { return r.Metric == vocab.MaxRate }

// rankedMetrics need their samples read, for an interval.
var rankedMetrics = []string{schema.MetricTime, schema.MetricThroughput, vocab.SystemThroughput, vocab.MaxRate}

// shownMetrics are the others that a row has.
var shownMetrics = []string{
	schema.MetricColdStart, vocab.TTFT, vocab.TPOT, vocab.ITL, vocab.RequestRate, vocab.Goodput, vocab.ErrorRate,
}

// Matrix returns the newest result of each runtime and backend, a list for each machine and workload. Loads come in order.
func (db *DB) Matrix(ctx context.Context, f Filter) ([][]MatrixRow, error) {
	selectsBenchmark := Filter{Benchmarks: f.Benchmarks}.series().Matcher()
	if !selectsBenchmark(&schema.Series{Benchmark: vocab.LLMBenchmark}) {
		return nil, nil
	}
	f.Benchmarks = []string{vocab.LLMBenchmark}
	f.Metrics = slices.Concat(shownMetrics, rankedMetrics)
	batches, err := db.read.Newest(ctx, db.begin(ctx, f), nil).All()
	if err != nil {
		return nil, err
	}
	isRanked := func(r *read.Result) bool { return slices.Contains(rankedMetrics, r.Metric) }
	stored := slices.Concat(batches...)
	results, err := db.describe(ctx, seq.Keep(stored, isRanked))
	if err != nil {
		return nil, err
	}
	rows := matrixRows(append(results, seq.Map(slices.DeleteFunc(stored, isRanked), analyse.NewResult)...))
	slices.SortFunc(rows, inMatrixOrder)
	groups := seq.GroupBy(rows, func(r MatrixRow) schema.Series { return schema.Series{Machine: r.Machine, Params: r.Workload} })
	for _, group := range groups {
		rank(group)
	}
	return groups, nil
}

func inMatrixOrder(a, b MatrixRow) int {
	nanLast := func(x, y float64) int { return cmp.Compare(-y, -x) }
	return cmp.Or(
		strings.Compare(a.Machine, b.Machine),
		order.Natural(string(a.WithoutLoad()), string(b.WithoutLoad())),
		nanLast(a.Concurrency, b.Concurrency),
		nanLast(a.Rate, b.Rate),
		strings.Compare(string(a.Workload), string(b.Workload)),
		strings.Compare(a.Impl, b.Impl),
		order.Leading(vocab.CPU, a.Backend, b.Backend),
	)
}

// WithoutLoad returns what r's workload shares with those of other loads.
func (r MatrixRow) WithoutLoad() schema.Params {
	labels := r.Workload.Labels()
	for _, ofLoad := range []string{vocab.Concurrency, vocab.Rate, vocab.SLO} {
		delete(labels, ofLoad)
	}
	return labels.Params()
}

func opensRow(r *analyse.Result) bool {
	return r.Metric == schema.MetricTime || r.Metric == vocab.MaxRate
}

// matrixRows joins each server's newest time with the other metrics of the same run.
func matrixRows(results []*analyse.Result) []MatrixRow {
	slices.SortStableFunc(results, func(a, b *analyse.Result) int {
		return cmp.Or(
			order.Runs(a.Run, b.Run),
			order.Leading(schema.MetricTime, a.Metric, b.Metric),
			order.Leading(vocab.SystemThroughput, a.Metric, b.Metric),
		)
	})
	newest := map[schema.Series]*MatrixRow{}
	for _, r := range results {
		server := schema.Series{Machine: r.Machine, Params: workloadOf(r), Impl: r.Impl, Backend: r.Backend}
		if opensRow(r) {
			newest[server] = newMatrixRow(r, server.Params)
		} else if row := newest[server]; r.Metric == vocab.SystemThroughput && (row == nil || row.Run.ID != r.Run.ID) {
			newest[server] = newMatrixRow(unknownTime(r), server.Params)
		}
		// Only the row's own run counts: an older one's figure would pass for the newest's.
		if row := newest[server]; row != nil && row.Run.ID == r.Run.ID && r.Ranked() {
			row.add(r)
		}
	}
	return seq.Map(slices.Collect(maps.Values(newest)), func(row *MatrixRow) MatrixRow { return *row })
}

// unknownTime stands for the request time that goes with r, of which its tool gave none.
func unknownTime(r *analyse.Result) *analyse.Result {
	stored, series := *r.Result, *r.Series
	series.Metric, series.Unit = schema.MetricTime, schema.Nanoseconds
	stored.Series, stored.Better, stored.Summary = &series, schema.Lower, schema.NewReported().Summary
	return analyse.NewResult(&stored)
}

func newMatrixRow(r *analyse.Result, workload schema.Params) *MatrixRow {
	unknown, none := math.NaN(), schema.NewReported().Summary
	row := &MatrixRow{
		Result: newResult(r), Workload: workload, figures: map[string]stats.Estimate{},
		Concurrency: unknown, Rate: unknown, MaxRate: unknown, Throughput: unknown, SystemThroughput: unknown,
		RequestRate: unknown, Goodput: unknown, ErrorRate: unknown, ColdStart: unknown, TTFT: none, TPOT: none, ITL: none,
	}
	labels := workload.Labels()
	load, text := &row.Concurrency, cmp.Or(labels[vocab.Concurrency], "1")
	if labels[vocab.Rate] != "" {
		load, text = &row.Rate, labels[vocab.Rate]
	}
	if size, err := strconv.ParseFloat(text, 64); err == nil && schema.Finite(size) {
		*load = size
	}
	if !row.IsSweep() {
		row.Samples = cmp.Or(int64(row.N), row.Attrs.ReportedCount)
	}
	return row
}

func (r *MatrixRow) add(other *analyse.Result) {
	figure := other.Estimate
	if vocab.IsOfWindows(other.Metric) && schema.Finite(other.Mean) {
		figure = stats.MeanEstimate(other.Mean, other.Stddev, other.N)
	}
	r.figures[other.Metric] = figure
	r.Flags |= other.Flags
	switch other.Metric {
	case schema.MetricThroughput:
		r.Throughput = figure.Value
	case vocab.SystemThroughput:
		r.SystemThroughput = figure.Value
	case vocab.RequestRate:
		r.RequestRate = figure.Value
	case vocab.Goodput:
		r.Goodput = figure.Value
	case vocab.ErrorRate:
		r.ErrorRate = figure.Value
	case vocab.MaxRate:
		r.MaxRate = figure.Value
	case schema.MetricColdStart:
		r.ColdStart = figure.Value
	case vocab.TTFT:
		r.TTFT = other.Summary
	case vocab.TPOT:
		r.TPOT = other.Summary
	case vocab.ITL:
		r.ITL = other.Summary
	}
}

// workloadOf leaves out a concurrency of 1, as imported results do, and the SLO of a goodput.
func workloadOf(r *analyse.Result) schema.Params {
	labels := r.Params.Labels()
	if labels[vocab.Concurrency] == "1" {
		delete(labels, vocab.Concurrency)
	}
	if r.Metric == vocab.Goodput {
		delete(labels, vocab.SLO)
	}
	return labels.Params()
}
