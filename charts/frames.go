package charts

import (
	"encoding/json"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"
	"github.com/go-echarts/go-echarts/v2/types"

	"github.com/benchdb/benchdb/charts/internal/model"
)

// colours are Okabe and Ito's, then Paul Tol's: all are told apart under colour blindness, on light and on dark.
// None is red, which marks what failed.
var colours = []string{"#1f83c2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#999933", "#8877dd", "#44aa99", "#aa4499", "#a6761d", "#888888"}

// frame describes, through go-echarts, what all charts share: the grid, the axes, the zoom bar, and a series for each mark.
// The page gives it a [model.Chart]'s dots, its units, and the colours of the theme.
func frame() ([]byte, error) {
	yes, no := opts.Bool(true), opts.Bool(false)
	plot := charts.NewLine()
	plot.SetGlobalOptions(
		charts.WithAnimation(false),
		charts.WithColorsOpts(colours),
		charts.WithGridOpts(opts.Grid{Left: "12", Right: "30", Top: "26", Bottom: "24", ContainLabel: yes}),
		charts.WithLegendOpts(opts.Legend{Show: no}), // the page has its own, which wraps and takes the focus
		charts.WithTooltipOpts(opts.Tooltip{Show: no}),
		charts.WithXAxisOpts(opts.XAxis{
			NameLocation: "middle", NameGap: 26,
			SplitLine: &opts.SplitLine{Show: no}, AxisLabel: &opts.AxisLabel{Show: yes, HideOverlap: yes},
		}),
		charts.WithYAxisOpts(opts.YAxis{NameGap: 12, AxisLabel: &opts.AxisLabel{Show: yes, HideOverlap: yes}}),
		charts.WithDataZoomOpts(opts.DataZoom{Type: "slider", FilterMode: "none"}),
	)
	mark := func(m model.Mark, kind string, options ...charts.SeriesOpts) {
		plot.AddSeries(string(m), nil, append(options, charts.WithSeriesOpts(func(s *charts.SingleSeries) { s.Type = kind }))...)
	}
	mark(model.Joined, types.ChartLine,
		charts.WithLineChartOpts(opts.LineChart{Symbol: "circle", SymbolSize: 7}),
		charts.WithLineStyleOpts(opts.LineStyle{Width: 1.6}))
	mark(model.Ceiling, types.ChartLine,
		charts.WithLineChartOpts(opts.LineChart{Symbol: "none"}),
		charts.WithLineStyleOpts(opts.LineStyle{Width: 1.6, Type: "dashed"}))
	mark(model.Bars, types.ChartBar, charts.WithBarChartOpts(opts.BarChart{BarGap: "8%", BarCategoryGap: "18%"}))
	mark(model.Dots, types.ChartScatter, charts.WithScatterChartOpts(opts.ScatterChart{Symbol: "circle", SymbolSize: 9}))
	plot.Validate()
	return json.Marshal(plot.JSON())
}
