package present

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

func compareColumns() []table.Column[query.CompareRow] {
	type row = query.CompareRow
	return seriesColumns(func(r row) schema.Series { return r.Series },
		key("better", func(r row) table.Cell { return table.Text(r.Better) }),
		both("base_p50", "base", func(r row) table.Cell { return table.Number(r.BaseP50, r.Unit) }),
		both("new_p50", "new", func(r row) table.Cell { return table.Number(r.NewP50, r.Unit) }),
		both("change", "change", func(r row) table.Cell { return table.Number(r.Change, table.Change) }),
		extra("", "95% CI", 2, func(r row) table.Cell { return interval(r.CILow, r.CIHigh, table.Change) }),
		key("ci_low", func(r row) table.Cell { return table.Number(r.CILow, table.Change) }),
		key("ci_high", func(r row) table.Cell { return table.Number(r.CIHigh, table.Change) }),
		extra("", "detects", 1, func(r row) table.Cell { return table.Number(r.Detectable, table.Percent) }),
		column(header{Key: "verdict", Title: "verdict", Whole: true}, func(r row) table.Cell { return table.Text(r.Verdict) }),
		key("suite_change", func(r row) table.Cell { return table.Number(r.SuiteChange, table.Change) }),
		key("min_effect", func(r row) table.Cell { return table.Number(r.MinEffect, table.Percent) }),
		key("noise_basis", func(r row) table.Cell { return table.Text(r.NoiseBasis) }),
		key("base_replicates", func(r row) table.Cell { return table.Int(r.BaseReplicates) }),
		key("new_replicates", func(r row) table.Cell { return table.Int(r.NewReplicates) }),
		key("note", func(r row) table.Cell { return table.Text(r.Note) }),
		key("detectable", func(r row) table.Cell { return table.Number(r.Detectable, table.Percent) }),
		column(header{Key: "method", Title: "method", Fold: true, Spare: 3}, func(r row) table.Cell { return table.Text(r.Method) }),
		key("explanation", func(r row) table.Cell { return table.Text(r.Explanation) }),
	)
}

// Compare lays out a comparison.
func Compare(c *query.Comparison) *table.Table {
	title, columns := c.New+" against "+c.Base, compareColumns()
	if slices.ContainsFunc(c.Rows, func(r query.CompareRow) bool { return r.Method != "" }) {
		title += makeRoom(columns, c.Rows)
	}
	t := table.New(title, columns, seq.Of(c.Rows))
	if len(c.Rows) > 0 {
		t.Notes = slices.Concat(geomeans(c), []string{Tally(c)}, SuiteShifts(c), reasons(c), explanations(c))
	}
	return t
}

// makeRoom lets the columns that tell no rows apart give way to the method and what it detects.
// It returns the words for the title that take the place of the params which all rows share.
func makeRoom(columns []table.Column[query.CompareRow], rows []query.CompareRow) string {
	shared := rows[0].Params.Labels()
	for _, r := range rows {
		params := r.Params.Labels()
		maps.DeleteFunc(shared, func(key, value string) bool { return params[key] != value })
	}
	if !slices.ContainsFunc(rows, func(r query.CompareRow) bool { return r.Params != rows[0].Params }) {
		shared = nil // the table folds them itself
	}
	oneRowEach := len(seq.GroupBy(rows, func(r query.CompareRow) string { return r.ProblemName() + r.Impl })) == len(rows)
	for i, c := range columns {
		switch {
		case c.Title == "params":
			columns[i].Cell = func(r query.CompareRow) table.Cell {
				own := r.Params.Labels()
				maps.DeleteFunc(own, func(key, _ string) bool { return shared[key] != "" })
				return table.Text(own.Params().String())
			}
		case oneRowEach && (c.Title == "metric" || c.Title == "threads"):
			columns[i].Spare = 4
		}
	}
	if len(shared) == 0 {
		return ""
	}
	return ", " + shared.String()
}

// Tally counts the verdicts in a sentence.
func Tally(c *query.Comparison) string {
	var counts []string
	for _, v := range []query.Verdict{query.Failed, query.Regressed, query.Improved, query.Unchanged, query.Inconclusive, query.Added, query.Removed} {
		if n := c.Count(v); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", v))
		}
	}
	return strings.Join(counts, ", ") + "."
}

func geomeans(c *query.Comparison) []string {
	var metrics, parts []string
	ratios := map[string][]float64{}
	for _, r := range c.Rows {
		if r.Change > -1 && r.BaseP50 > 0 {
			ratios[r.Metric] = append(ratios[r.Metric], 1+r.Change)
			if len(ratios[r.Metric]) == 1 {
				metrics = append(metrics, r.Metric)
			}
		}
	}
	for _, metric := range slices.Sorted(slices.Values(metrics)) {
		parts = append(parts, metric+" "+table.Format(stats.Geomean(ratios[metric])-1, table.Change))
	}
	if parts == nil {
		return nil
	}
	return []string{"Geometric mean: " + strings.Join(parts, ", ") + "."}
}

// SuiteShifts names each metric whose series moved as a whole.
func SuiteShifts(c *query.Comparison) []string {
	var notes []string
	counts := map[string]int{}
	for _, r := range c.Rows {
		if !(math.Abs(r.SuiteChange) > query.DefaultMinEffect) || r.NoiseBasis == "pairs" && r.Verdict == query.Inconclusive {
			continue
		}
		counts[r.Metric]++
		if counts[r.Metric] == 4 {
			notes = append(notes, "The whole suite shifted: the median change in "+r.Metric+" is "+table.Format(r.SuiteChange, table.Change)+".")
		}
	}
	return notes
}

func reasons(c *query.Comparison) []string {
	var notes []string
	for _, r := range c.Rows {
		note := "Inconclusive: " + r.Note + "."
		if r.Verdict != query.Inconclusive {
			note = r.Name() + " " + string(r.Verdict) + ": " + r.Note
		}
		if r.Note != "" && len(notes) < 20 && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func explanations(c *query.Comparison) []string {
	explained := seq.Keep(c.Rows, func(r query.CompareRow) bool { return r.Explanation != "" })
	return seq.Map(explained, func(r query.CompareRow) string { return r.Name() + ": " + r.Explanation + "." })
}

// BlindSpots says what a gate could have missed, or "" if it settled every series.
func BlindSpots(c *query.Comparison) string {
	// A series that could hide a slowdown of this size has been told next to nothing about.
	const blind = 0.10
	open := seq.Keep(c.Rows, func(r query.CompareRow) bool { return r.Verdict == query.Inconclusive })
	if len(open) == 0 {
		return ""
	}
	compared := len(open) + c.Count(query.Regressed) + c.Count(query.Improved) + c.Count(query.Unchanged)
	largest := slices.Max(seq.Map(open, func(r query.CompareRow) float64 { return r.Detectable })) // NaN if any is
	size := "of any size"
	if schema.Finite(largest) {
		size = "of up to " + table.Format(largest, table.Percent)
	}
	sentence := fmt.Sprintf("%d of %d series could hide a slowdown %s.", len(open), compared, size)
	unseen := seq.Keep(open, func(r query.CompareRow) bool { return !(r.Detectable <= blind) })
	// A quarter of the series that are so, or most of them open at all, leave too much room.
	if weak := 4*len(unseen) >= compared || 2*len(open) > compared; weak && c.Gate() == "" {
		return "This pass proves little: " + sentence
	}
	return sentence
}
