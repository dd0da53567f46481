package charts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/internal/textout"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// problemTrends is what one problem's history adds to the page.
type problemTrends struct {
	times, speedups []figure
	series          int                 // that are drawn
	runs            map[int]*schema.Run // those that its points refer to, by place
}

// trends draws a problem's series, each thinned to about most points.
func (p palette) trends(problem []query.History, most int) problemTrends {
	out := problemTrends{runs: map[int]*schema.Run{}}
	newTrend := func() *charts.Line {
		plot := newPlot(opts.XAxis{Type: "value", Name: "commit or run", Min: "dataMin", Max: "dataMax", MinInterval: 1}, opts.YAxis{Type: "value", Scale: opts.Bool(true)})
		plot.SetGlobalOptions(charts.WithDataZoomOpts(opts.DataZoom{Type: "slider", FilterMode: "none"}))
		return plot
	}
	times, speedups, low, high := newTrend(), newTrend(), math.Inf(1), 0.0
	var series []schema.Series
	for _, t := range problem {
		if len(t.Points) < 2 {
			continue
		}
		var values, ratios points
		var marks []opts.MarkLineNameXAxisItem
		var pinned []int
		labels := map[int][]string{} // by point
		for _, c := range t.Changes {
			at, _ := slices.BinarySearchFunc(t.Points, c.Position, func(p query.TrendPoint, position int) int {
				return p.Position - position
			})
			at = min(at, len(t.Points)-1) // a change may be at a run that has no point
			name := table.Format(c.Change, table.Change)
			if c.Kind != query.Step {
				name += " " + string(c.Kind)
			}
			pinned = append(pinned, max(at-1, 0), at)
			labels[at] = append(labels[at], name)
		}
		for at, point := range t.Points {
			if names := append(labels[at], point.Notes...); len(names) > 0 {
				pinned = append(pinned, at)
				marks = append(marks, opts.MarkLineNameXAxisItem{Name: markName(names), XAxis: point.Position})
			}
		}
		for _, at := range thin(len(t.Points), most, func(i int) float64 { return t.Points[i].P50 }, pinned...) {
			s := t.Points[at]
			values = append(values, []float64{float64(s.Position), s.P50, s.Min, s.P90})
			out.runs[s.Position] = s.Run
			low, high = min(low, s.P50), max(high, s.P50)
			if !math.IsNaN(s.Speedup) {
				ratios = append(ratios, []float64{float64(s.Position), s.Speedup})
			}
		}
		series = append(series, t.Series)
		p.line(times, "line", t.Series, values, charts.WithMarkLineNameXAxisItemOpts(marks...))
		if len(ratios) > 1 {
			p.line(speedups, "line", t.Series, ratios)
		}
	}
	if series == nil {
		return out
	}
	out.series = len(series)
	if low > 0 && high > 8*low {
		times.YAxisList[0].Type = "log"
	}
	f := figure{Facet: facetOf(series...), Title: series[0].Problem().Name(), Note: series[0].Machine, Kind: "trend", YUnit: series[0].Unit}
	times.YAxisList[0].Name, speedups.YAxisList[0].Name = series[0].Metric, "speedup"
	out.times = []figure{f.of(times)}
	if len(speedups.MultiSeries) > 0 {
		f.YUnit = table.Times
		out.speedups = []figure{f.of(speedups)}
	}
	return out
}

// markName joins what happened at one point. The table of notes has any that is too long for the top of a chart.
func markName(names []string) string {
	const longest = 40
	return textout.Shorten(strings.Join(names, ", "), longest)
}

// thin picks about most of n indices: the ends, the pinned ones, and the lowest
// and highest of each stretch, so that no spike or step is lost.
func thin(n, most int, value func(i int) float64, pinned ...int) []int {
	kept, stretches := map[int]bool{0: true, n - 1: true}, n
	if n > most {
		stretches = most / 2
	}
	for s := range stretches {
		lowest, highest := s*n/stretches, s*n/stretches
		for i := lowest; i < (s+1)*n/stretches; i++ {
			if cmp.Less(value(i), value(lowest)) {
				lowest = i
			}
			if cmp.Less(value(highest), value(i)) {
				highest = i
			}
		}
		kept[lowest], kept[highest] = true, true
	}
	for _, i := range pinned {
		kept[i] = true
	}
	return slices.Sorted(maps.Keys(kept))
}
