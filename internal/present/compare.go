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
		extra("", "detects", 1, func(r row) table.Cell { return table.Number(Detectable(r), table.Percent) }),
		column(header{Key: "verdict", Title: "verdict", Whole: true}, func(r row) table.Cell { return verdictCell(r.Verdict, r.IsAccepted()) }),
		key("suite_change", func(r row) table.Cell { return table.Number(r.SuiteChange, table.Change) }),
		key("min_effect", func(r row) table.Cell { return table.Number(r.MinEffect, table.Percent) }),
		key("noise_basis", func(r row) table.Cell { return table.Text(r.NoiseBasis) }),
		key("base_replicates", func(r row) table.Cell { return table.Int(r.BaseReplicates) }),
		key("new_replicates", func(r row) table.Cell { return table.Int(r.NewReplicates) }),
		key("note", func(r row) table.Cell { return table.Text(r.Note) }),
		key("detectable", func(r row) table.Cell { return table.Number(r.Detectable, table.Percent) }),
		column(header{Key: "method", Title: "method", Fold: true, Spare: 3}, func(r row) table.Cell { return table.Text(r.Method) }),
		key("explanation", func(r row) table.Cell { return table.Text(r.Explanation) }),
		key("side", func(r row) table.Cell { return table.Text(r.Side) }),
		key("statistic", func(r row) table.Cell { return table.Text(r.Statistic) }),
		key("restates", func(r row) table.Cell { return table.Text(r.Restates) }),
		key("base_run_id", func(r row) table.Cell { return table.Positive(orNone(r.BaseRun).ID) }),
		key("base_commit", func(r row) table.Cell { return table.Text(orNone(r.BaseRun).Commit) }),
		key("new_run_id", func(r row) table.Cell { return table.Positive(orNone(r.NewRun).ID) }),
		key("new_commit", func(r row) table.Cell { return table.Text(orNone(r.NewRun).Commit) }),
		key("accepted", func(r row) table.Cell { return table.Text(acceptedFor(r)) }),
	)
}

// verdictCell tells people that a regression was accepted. Programs have a key for that.
func verdictCell(v query.Verdict, accepted bool) table.Cell {
	if accepted {
		return table.Text(v).As("accepted")
	}
	return table.Text(v)
}

func acceptedFor(r query.CompareRow) string {
	if !r.IsAccepted() {
		return ""
	}
	return r.Accept.Reason
}

// limitColumn gives programs the limit that a row does not keep.
func limitColumn(breaches []query.Breach) table.Column[query.CompareRow] {
	type onSide struct {
		schema.Series
		side string
	}
	broken := map[onSide]string{}
	for _, b := range breaches {
		broken[onSide{b.Series, b.Side}] = DescribeBreach(b)
	}
	return key("limit", func(r query.CompareRow) table.Cell { return table.Text(broken[onSide{r.Series, r.Side}]) })
}

// Breach says which limit a series does not keep.
func Breach(b query.Breach) string { return b.Name() + ": " + DescribeBreach(b) }

// DescribeBreach is like [Breach], without the name of the series.
func DescribeBreach(b query.Breach) string {
	value, bound, past := table.Format(b.Value, b.Unit), table.Format(b.Bound, b.Unit), "under"
	if b.IsMax {
		past = "over"
	}
	if math.IsNaN(b.Value) {
		return fmt.Sprintf("no %s was reported, so its limit of %s cannot be checked", b.Statistic, bound)
	}
	return fmt.Sprintf("its %s of %s is %s the limit of %s", b.Statistic, value, past, bound)
}

// Compare lays out a comparison. For people it leaves out the rows that restate another.
func Compare(c *query.Comparison, style table.Style) *table.Table {
	type row = query.CompareRow
	title, columns, rows := c.New+" against "+c.Base, append(compareColumns(), limitColumn(c.Breaches)), c.Rows
	if style.ForPeople() && slices.ContainsFunc(rows, func(r row) bool { return r.Restates != "" }) {
		rows = seq.Keep(rows, func(r row) bool { return r.Restates == "" })
	}
	if slices.ContainsFunc(rows, func(r row) bool { return r.Method != "" }) {
		title += makeRoom(columns, rows)
	}
	title += statisticIn(rows)
	insertBeforeFigures := func(h header, cell func(row) table.Cell) {
		at := slices.IndexFunc(columns, func(c table.Column[row]) bool { return c.Key == "base_p50" })
		columns = slices.Insert(columns, at, column(h, cell))
	}
	if differIn(rows, statisticOf) {
		insertBeforeFigures(header{Title: "statistic"}, func(r row) table.Cell { return table.Text(r.Statistic) })
	}
	if differIn(rows, sideOf) {
		insertBeforeFigures(header{Title: "side"}, func(r row) table.Cell { return table.Text(r.Side) })
	}
	t := table.New(title, columns, seq.Of(rows))
	if len(rows) > 0 {
		t.Notes = slices.Concat(c.Taken, Geomeans(rows), []string{Tally(c)}, Restated(c), SuiteShifts(c), reasons(rows), explanations(c))
	}
	for _, b := range c.Breaches {
		t.Notes = append(t.Notes, Breach(b)+".")
	}
	return t
}

// Geomeans sums up the rows of each side.
func Geomeans(rows []query.CompareRow) (means []string) {
	if !differIn(rows, sideOf) {
		return geomeans("", rows)
	}
	for _, side := range seq.GroupBy(rows, sideOf) {
		means = append(means, geomeans(" of "+side[0].Side, side)...)
	}
	return means
}

// Restated counts the rows that people are not shown.
func Restated(c *query.Comparison) []string {
	return restatedNote(seq.Map(c.Rows, func(r query.CompareRow) restated { return restated{r.Metric, r.Restates} }))
}

func sideOf(r query.CompareRow) string { return r.Side }

func statisticOf(r query.CompareRow) string { return r.Statistic }

// differIn reports whether the rows have several values of a field. It copies nothing, since a fleet's rows are many.
func differIn(rows []query.CompareRow, field func(query.CompareRow) string) bool {
	return slices.ContainsFunc(rows, func(r query.CompareRow) bool { return field(r) != field(rows[0]) })
}

// statisticIn returns the words for a title that name the statistic of all the rows, unless that is the usual one.
func statisticIn(rows []query.CompareRow) string {
	if len(rows) == 0 || differIn(rows, statisticOf) || stats.Statistic(rows[0].Statistic).IsTypical() {
		return ""
	}
	return ", by " + rows[0].Statistic
}

// restated is a row's metric, and the one that it restates or "".
type restated struct{ metric, of string }

func restatedNote(rows []restated) []string {
	var notes []string
	for _, alike := range seq.GroupBy(seq.Keep(rows, func(r restated) bool { return r.of != "" }), func(r restated) restated { return r }) {
		notes = append(notes, fmt.Sprintf("Not shown: %s of %s that would only restate %s.", Count(len(alike), "row"), alike[0].metric, alike[0].of))
	}
	return notes
}

// makeRoom lets the columns that tell no rows apart give way to the method and what it detects.
// It returns the words for the title that take the place of the params which all rows share.
func makeRoom(columns []table.Column[query.CompareRow], rows []query.CompareRow) string {
	shared, unshared := sharedParams(rows), withoutSharedParams(rows)
	if !differIn(rows, func(r query.CompareRow) string { return string(r.Params) }) {
		shared, unshared = nil, func(r query.CompareRow) schema.Params { return r.Params } // the table folds them itself
	}
	oneRowEach := len(seq.GroupBy(rows, func(r query.CompareRow) string { return r.ProblemName() + r.Impl })) == len(rows)
	for i, c := range columns {
		switch {
		case c.Title == "params":
			columns[i].Cell = func(r query.CompareRow) table.Cell { return table.Text(unshared(r).String()) }
		case oneRowEach && (c.Title == "metric" || c.Title == "threads"):
			columns[i].Spare = 4
		}
	}
	if len(shared) == 0 {
		return ""
	}
	return ", " + shared.String()
}

func sharedParams(rows []query.CompareRow) schema.Labels {
	shared := rows[0].Params.Labels()
	for _, r := range rows {
		params := r.Params.Labels()
		maps.DeleteFunc(shared, func(key, value string) bool { return params[key] != value })
	}
	return shared
}

// withoutSharedParams returns the function that gives the params which tell a row from the others.
func withoutSharedParams(rows []query.CompareRow) func(query.CompareRow) schema.Params {
	shared := sharedParams(rows)
	return func(r query.CompareRow) schema.Params {
		own := r.Params.Labels()
		maps.DeleteFunc(own, func(key, _ string) bool { return shared[key] != "" })
		return own.Params()
	}
}

// Tally counts the verdicts in a sentence.
func Tally(c *query.Comparison) string {
	var counts []string
	for _, v := range []query.Verdict{query.Failed, query.Regressed, query.Improved, query.Unchanged, query.Inconclusive, query.Added, query.Removed} {
		if n := c.Count(v); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", v))
		}
	}
	if n := countAccepted(c); n > 0 {
		counts = append(counts, fmt.Sprint(n, " accepted"))
	}
	return strings.Join(counts, ", ") + "."
}

func countAccepted(c *query.Comparison) (n int) {
	for i := range c.Rows {
		if c.Rows[i].IsAccepted() && c.Rows[i].Restates == "" {
			n++
		}
	}
	return n
}

// ratiosOf returns the new figures over the old, by metric.
func ratiosOf(rows []query.CompareRow) map[string][]float64 {
	ratios := map[string][]float64{}
	for _, r := range rows {
		if r.Change > -1 && r.BaseP50 > 0 {
			ratios[r.Metric] = append(ratios[r.Metric], 1+r.Change)
		}
	}
	return ratios
}

// geomeans takes the words that say whose they are, if any.
func geomeans(whose string, rows []query.CompareRow) []string {
	var parts []string
	ratios := ratiosOf(rows)
	for _, metric := range slices.Sorted(maps.Keys(ratios)) {
		parts = append(parts, metric+" "+table.Format(stats.Geomean(ratios[metric])-1, table.Change))
	}
	if parts == nil {
		return nil
	}
	return []string{"Geometric mean" + whose + ": " + strings.Join(parts, ", ") + "."}
}

// SuiteShifts names each metric whose series moved as a whole, on each side.
func SuiteShifts(c *query.Comparison) []string {
	const smallestSuite = 4 // fewer series may well move alike for reasons of their own
	type suite struct{ side, metric string }
	var notes []string
	counts, hasSeveralSides := map[suite]int{}, differIn(c.Rows, sideOf)
	for _, r := range c.Rows {
		isShifted := math.Abs(r.SuiteChange) > query.DefaultMinEffect
		isNoise := r.NoiseBasis == "pairs" && r.Verdict == query.Inconclusive
		if r.Restates != "" || !isShifted || isNoise {
			continue
		}
		s := suite{r.Side, r.Metric}
		counts[s]++
		if counts[s] != smallestSuite {
			continue
		}
		whose, change := "", table.Format(r.SuiteChange, table.Change)
		if hasSeveralSides {
			whose = " of " + r.Side
		}
		notes = append(notes, fmt.Sprintf("The whole suite%s shifted: the median change in %s is %s.", whose, r.Metric, change))
	}
	return notes
}

func reasons(rows []query.CompareRow) []string {
	var notes []string
	for _, r := range rows {
		note := "Inconclusive: " + r.Note + "."
		if r.Verdict != query.Inconclusive {
			note = r.Name() + " " + string(r.Verdict) + ": " + r.Note
		}
		if r.IsAccepted() {
			note = r.Name() + " is accepted: " + r.Accept.Reason
		}
		if (r.Note != "" || r.IsAccepted()) && len(notes) < 20 && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

func explanations(c *query.Comparison) []string {
	explained := seq.Keep(c.Rows, func(r query.CompareRow) bool { return r.Explanation != "" })
	return seq.Map(explained, func(r query.CompareRow) string { return r.Name() + ": " + r.Explanation + "." })
}

// boundless is a slowdown so large that a series which could hide it says nothing at all.
const boundless = 100

// Detectable returns the smallest change that a row would have shown, or NaN if that says nothing.
func Detectable(r query.CompareRow) float64 {
	if r.Detectable > boundless {
		return math.NaN()
	}
	return r.Detectable
}

// BlindSpots says what a gate could have missed, or "" if it settled every series.
func BlindSpots(c *query.Comparison) string {
	open, compared := openRows(c)
	if len(open) == 0 {
		return ""
	}
	largest := slices.Max(seq.Map(open, func(r query.CompareRow) float64 { return r.Detectable })) // NaN if any is
	size := "of any size"
	if largest <= boundless {
		size = "of up to " + table.Format(largest, table.Percent)
	}
	sentence := fmt.Sprintf("%d of %d series could hide a slowdown %s.", len(open), compared, size)
	if provesLittle(c) {
		return "This pass proves little: " + sentence
	}
	return sentence
}

// openRows returns those that are inconclusive, and how many series were compared in all.
func openRows(c *query.Comparison) (open []query.CompareRow, compared int) {
	open = seq.Keep(c.Rows, func(r query.CompareRow) bool { return r.Verdict == query.Inconclusive && r.Restates == "" })
	return open, len(open) + countAccepted(c) + c.Count(query.Regressed) + c.Count(query.Improved) + c.Count(query.Unchanged)
}

// provesLittle reports whether c passes, but leaves too much room for a slowdown.
func provesLittle(c *query.Comparison) bool {
	// A series that could hide a slowdown of this size has been told next to nothing about.
	const blind = 0.10
	open, compared := openRows(c)
	unseen := seq.Keep(open, func(r query.CompareRow) bool { return !(r.Detectable <= blind) })
	// A quarter of the series that are so, or most of them open at all, are too many.
	return len(open) > 0 && (4*len(unseen) >= compared || 2*len(open) > compared) && c.Gate() == ""
}
