package charts

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
)

func solution(r query.StatsRow) schema.Series {
	return schema.Series{Machine: r.Machine, Impl: r.Impl, Threads: r.Threads, Backend: r.Backend, Device: r.Device}
}

func rowsFacet(rows []query.StatsRow) table.Facet {
	var series []schema.Series
	for _, r := range rows {
		series = append(series, r.Series.Series)
	}
	return facetOf(series...)
}

// scaling draws time and GFLOP/s against size, for each op that has several sizes.
func (p palette) scaling(rows []query.StatsRow) (figures []figure) {
	sized := seq.Keep(rows, func(r query.StatsRow) bool { return r.Metric == schema.MetricTime && r.PerSecond(r.Bytes) > 0 })
	for _, op := range seq.GroupBy(sized, func(r query.StatsRow) [2]string { return [2]string{r.Machine, r.Benchmark} }) {
		slices.SortStableFunc(op, func(a, b query.StatsRow) int { return cmp.Compare(a.Bytes, b.Bytes) })
		if op[0].Bytes == op[len(op)-1].Bytes {
			continue
		}
		for _, y := range []struct {
			name, unit string
			value      func(query.StatsRow) float64
		}{
			{"time", schema.Nanoseconds, func(r query.StatsRow) float64 { return r.Typical() }},
			{"GFLOP/s", "", func(r query.StatsRow) float64 { return r.PerSecond(r.FLOPs) / 1e9 }},
		} {
			plot := newPlot(opts.XAxis{Type: "log", Name: "size of inputs and output"}, opts.YAxis{Type: "log", Name: y.name})
			for _, impl := range seq.GroupBy(op, solution) {
				var data points
				for _, r := range impl {
					data = append(data, []float64{r.Bytes, y.value(r)})
				}
				p.line(plot, "line", impl[0].Series.Series, data)
			}
			if !math.IsNaN(y.value(op[0])) {
				figures = append(figures, figure{
					Facet: rowsFacet(op), Title: op[0].Benchmark + ": " + y.name + " by size", Note: op[0].Machine + crossover(op), XUnit: schema.Bytes, YUnit: y.unit,
				}.of(plot))
			}
		}
	}
	return figures
}

// crossover says from which size on the best GPU impl stays ahead of the best CPU one. The rows are by size.
func crossover(op []query.StatsRow) string {
	text := ""
	for _, problem := range seq.GroupBy(op, func(r query.StatsRow) schema.Params { return r.Params }) {
		cpus := seq.Keep(problem, func(r query.StatsRow) bool { return r.Backend == "cpu" })
		gpus := seq.Keep(problem, func(r query.StatsRow) bool { return r.Backend != "cpu" && r.Device != "" && !r.Attrs().Software })
		if len(cpus) == 0 || len(gpus) == 0 {
			continue
		}
		quicker := func(a, b query.StatsRow) int { return cmp.Compare(a.Typical(), b.Typical()) }
		const behind = " · the CPU is ahead at the largest size measured"
		if quicker(slices.MinFunc(gpus, quicker), slices.MinFunc(cpus, quicker)) >= 0 {
			text = behind
		} else if text == "" || text == behind {
			text = " · the GPU is ahead from " + problem[0].Params.String() + " on, transfers aside"
		}
	}
	return text
}

// heatMaps draw the best speedup of each op at each shape, a map for each backend.
func heatMaps(rows []query.SpeedupRow) (figures []figure) {
	shaped := seq.Keep(rows, func(r query.SpeedupRow) bool { return r.Speedup.Value > 0 })
	for _, backend := range seq.GroupBy(shaped, func(r query.SpeedupRow) [3]string { return [3]string{r.Machine, r.Backend, r.Metric} }) {
		var ops, shapes []string
		place := func(list *[]string, name string) int {
			if !slices.Contains(*list, name) {
				*list = append(*list, name)
			}
			return slices.Index(*list, name)
		}
		best := map[[2]int]float64{}
		for _, r := range backend[:min(len(backend), 2000)] {
			cell := [2]int{place(&shapes, r.Params.String()), place(&ops, r.Benchmark)}
			best[cell] = max(best[cell], r.Speedup.Value)
		}
		var data points
		for _, cell := range slices.SortedFunc(maps.Keys(best), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
			data = append(data, []float64{float64(cell[0]), float64(cell[1]), best[cell], math.Log10(best[cell])})
		}
		if len(ops) > 40 || len(shapes) > 40 { // past reading; the table has them
			continue
		}
		plot := newPlot(opts.XAxis{Type: "category"}, opts.YAxis{Type: "category", Data: ops, Inverse: opts.Bool(true)})
		plot.SetXAxis(shapes).AddSeries("speedup", nil, with("heatmap", "", data))
		plot.SetGlobalOptions(charts.WithVisualMapOpts(opts.VisualMap{
			Show: opts.Bool(false), Min: -2, Max: 2, InRange: &opts.VisualMapInRange{Color: []string{"#e69f00", "#f3f3f3", "#3d9bd6"}},
		}))
		figures = append(figures, figure{
			Facet: facetOf(backend[0].Series.Series), Title: "Best speedup over scalar, by op and shape",
			Note: backend[0].Backend + " " + backend[0].Machine, Kind: "heat", YUnit: table.Times, Rows: len(ops) + 2,
		}.of(plot))
	}
	return figures
}

// rooflines draw each result's rate against its intensity, under its device's ceilings.
func (p palette) rooflines(rows []query.StatsRow) (figures []figure) {
	roofed := seq.Keep(rows, func(r query.StatsRow) bool { return r.Roof.Bound != "" && r.FLOPs > 0 })
	for _, unit := range seq.GroupBy(roofed, func(r query.StatsRow) schema.Series {
		s := solution(r)
		s.Impl = ""
		return s
	}) {
		plot := newPlot(opts.XAxis{Type: "log", Name: "FLOP per byte"}, opts.YAxis{Type: "log", Name: "GFLOP/s"})
		byBandwidth := func(a, b query.StatsRow) int { return cmp.Compare(a.Roof.Bandwidth, b.Roof.Bandwidth) }
		for i, roof := range slices.Compact([]query.Roof{slices.MinFunc(unit, byBandwidth).Roof, slices.MaxFunc(unit, byBandwidth).Roof}) {
			plot.AddSeries([]string{"slowest memory", "fastest cache"}[i], nil, with("line", []string{"#777777", "#aaaaaa"}[i],
				points{{0.05, 0.05 * roof.Bandwidth / 1e9}, {roof.Compute / roof.Bandwidth, roof.Compute / 1e9}, {2000, roof.Compute / 1e9}}))
		}
		for _, impl := range seq.GroupBy(unit, solution) {
			var data points
			for _, r := range impl {
				data = append(data, []float64{r.FLOPs / r.Bytes, r.PerSecond(r.FLOPs) / 1e9})
			}
			p.line(plot, "scatter", impl[0].Series.Series, data)
		}
		name := schema.Series{Backend: unit[0].Backend, Threads: unit[0].Threads}.ImplName()
		figures = append(figures, figure{Facet: rowsFacet(unit), Title: "Roofline of " + name + " " + unit[0].Device, Note: unit[0].Machine}.of(plot))
	}
	return figures
}
