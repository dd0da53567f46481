package charts

import (
	"io"

	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
)

// WriteComparison writes a page with the largest changes and their intervals, and the whole table.
func WriteComparison(w io.Writer, c *query.Comparison) error {
	rows := seq.Keep(c.Rows, func(r query.CompareRow) bool { return r.Judged() && r.Change > -1 && r.Restates == "" })
	rows = seq.First(rows, 40)
	var names []string
	data := map[query.Verdict]points{}
	for i, r := range rows {
		name := r.Name()
		if r.Side != "" && r.Side != c.New { // one of several
			name += ", " + r.Side
		}
		names = append(names, name)
		data[r.Verdict] = append(data[r.Verdict], []float64{r.Change, float64(i), r.CILow, r.CIHigh})
	}
	plot := newPlot(opts.XAxis{Type: "value", Name: "change, with its 95% interval"}, opts.YAxis{Type: "category", Data: names, Inverse: opts.Bool(true)})
	for i, v := range []query.Verdict{query.Regressed, query.Improved, query.Unchanged, query.Inconclusive} {
		if data[v] != nil {
			plot.AddSeries(string(v), nil, with("scatter", []string{"#d55e00", "#0072b2", "#009e73", "#888888"}[i], data[v]))
		}
	}
	p := &page{Title: c.New + " against " + c.Base, Lead: present.Tally(c), Warnings: c.Warnings}
	if len(rows) > 0 {
		p.add("Largest changes", "", nil, figure{Title: "Change by series", Kind: "intervals", XUnit: table.Change, Rows: len(rows) + 1}.of(plot))
	}
	p.add("All series", "", present.Compare(c, table.HTML))
	return p.write(w)
}
