package formats

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/rename"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// CSVOptions settle what a CSV file leaves open.
type CSVOptions struct {
	// Benchmark names the results of a file that has no column for it.
	Benchmark string
	// Unit is that of values that state none.
	Unit                                                 string
	ValueColumns, NameColumn, RoundColumn, IgnoreColumns []string
	// Decimal is "point" or "comma".
	Decimal   string
	DateOrder string
}

// identity spells the options that are set. It is part of a run's uid, so an option that is added later must add nothing while it is unset.
func (o CSVOptions) identity() string {
	set := schema.Labels{}
	for key, value := range map[string][]string{
		"benchmark": {o.Benchmark}, "unit": {o.Unit}, "decimal": {o.Decimal}, "date-order": {o.DateOrder},
		"value": o.ValueColumns, "name": o.NameColumn, "round": o.RoundColumn, "ignore": o.IgnoreColumns,
	} {
		set.Set(key, strings.Join(value, ","))
	}
	return set.JSON()
}

// namesColumns reports whether a user has said what any column means.
func (o CSVOptions) namesColumns() bool {
	return len(o.ValueColumns)+len(o.NameColumn)+len(o.RoundColumn)+len(o.IgnoreColumns) > 0
}

const csvName = "csv"

// csvFormat claims only benchdb's own exports. It also gets any table that no other format claims.
func csvFormat() format {
	exported := strings.Fields(csvSampleColumns)
	isExport := func(header []string) bool { return slices.Equal(seq.First(header, len(exported)), exported) }
	return format{
		name:       csvName,
		table:      &tableForm{exported[0], isExport, func(s *source, _ csvLayout) error { return readCSV(s) }},
		correction: &rename.Correction{Source: csvName, Keys: append(strings.Fields(csvNoteColumns), "status"), Apply: withoutRemarks},
	}
}

// withoutRemarks takes out the params that the first release made of notes, and of a status that was good.
func withoutRemarks(stored []schema.Series) []schema.Series {
	corrected := rename.WithoutParams(strings.Fields(csvNoteColumns)...)(stored)
	for i, s := range corrected {
		if statusOf(s.Params.Labels()["status"]) == schema.OK {
			corrected[i] = rename.WithoutParams("status")(corrected[i : i+1])[0]
		}
	}
	return corrected
}

func (o CSVOptions) validate() error {
	if marks := []string{"point", "comma"}; o.Decimal != "" && !slices.Contains(marks, o.Decimal) {
		return misuse.Unknown("decimal mark", o.Decimal, marks)
	}
	if orders := []string{string(textin.DayFirst), string(textin.MonthFirst)}; o.DateOrder != "" && !slices.Contains(orders, o.DateOrder) {
		return misuse.Unknown("date order", o.DateOrder, orders)
	}
	if len(o.NameColumn) > 1 || len(o.RoundColumn) > 1 {
		return misuse.Errorf("--name-column and --round-column each take one column; any other column is a param")
	}
	return nil
}

// csvTable reads a file's rows, once a first pass has settled its columns.
type csvTable struct {
	*runs
	columns csvColumns
	roles   map[string]int
	mark    byte
	order   textin.DateOrder
	meant   map[csvUse]csvMeaning
	// verbatim says that the file is an export as benchdb wrote it, whose names need no tidying.
	verbatim bool
}

type csvUse struct {
	column *csvColumn
	unit   string
}

type csvMeaning struct {
	metric
	impl, statistic string
}

func readCSV(s *source) error {
	head, err := io.ReadAll(io.LimitReader(s.text(), headBytes))
	layout, found := findLayout(head)
	if err != nil || !found {
		return s.errorf(0, "%w: no header row with numbers below it", ErrNoResults)
	}
	t := &csvTable{runs: s.newRuns(), roles: map[string]int{}, meant: map[csvUse]csvMeaning{}}
	for _, name := range layout.header {
		t.columns = append(t.columns, newCSVColumn(name))
	}
	err = layout.rows(s, func(line int, row []string) error {
		for i, c := range t.columns {
			c.see(line, row[i])
		}
		return nil
	})
	if err == nil {
		err = t.columns.assign(s, layout.headerLine)
	}
	if err == nil {
		err = t.settleSpelling(layout.separator)
	}
	if err == nil {
		err = t.readRows(layout)
	}
	if err != nil {
		return err
	}
	return t.finish()
}

func (t *csvTable) readRows(layout csvLayout) error {
	if !isExportHeader(layout) {
		return layout.rows(t.source, t.row)
	}
	if !t.columns.has("status") {
		t.source.warnf(0, "this export has no status column, so the samples of a result that failed read as ok")
	}
	t.verbatim = true
	return verbatimRows(t.source, len(layout.header), t.row)
}

// settleSpelling finds the decimal mark and the order of dates from the whole file.
func (t *csvTable) settleSpelling(separator rune) error {
	o, doubt := t.source.CSV, 0
	t.mark = decimalMarks[o.Decimal]
	t.order = textin.DateOrder(o.DateOrder)
	for i, c := range t.columns {
		t.roles[c.role], t.order = i, cmp.Or(t.order, c.order)
		if c.role == "value" {
			t.mark, doubt = cmp.Or(t.mark, c.mark), cmp.Or(doubt, c.doubtLine)
		}
	}
	switch {
	case t.mark != 0:
	case doubt == 0:
		t.mark = '.'
		if usualMark(separator) == ',' && slices.ContainsFunc(t.columns, func(c *csvColumn) bool { return c.role == "value" && c.dotted }) {
			t.source.warnf(0, "a number such as 1.234 is read with a decimal point; if the point groups thousands, give --decimal comma")
		}
	case usualMark(separator) == ',':
		t.mark = ','
	default:
		return t.source.errorf(doubt, "the comma in a number could mark decimals or thousands; say which with --decimal comma or --decimal point")
	}
	return nil
}

func (t *csvTable) row(line int, row []string) error {
	cell := func(role string) string {
		if i, ok := t.roles[role]; ok {
			return row[i]
		}
		return ""
	}
	run, err := t.run(line, cell)
	if err != nil {
		return err
	}
	params := labelsCell(run, line, "params", cell("params"))
	for i, c := range t.columns {
		if c.role == "" && c.others == 0 && !c.uneven { // a data frame writes 100 as 100.0
			params.Set(c.name, zeroFraction.ReplaceAllString(row[i], ""))
		} else if c.role == "" {
			params.Set(c.name, row[i])
		}
	}
	series := schema.Series{
		Benchmark: cmp.Or(cell("benchmark"), t.source.CSV.Benchmark), Params: params.Params(),
		Impl: cell("impl"), Backend: cell("backend"), Device: cell("device"),
	}
	if !t.verbatim {
		series.Backend = vocab.CanonicalBackend(series.Backend)
	}
	if _, named := t.roles["benchmark"]; series.Benchmark == "" && named {
		return t.source.errorf(line, "the benchmark's name is empty")
	}
	series.Benchmark = cmp.Or(series.Benchmark, "csv")
	whole := func(role string) int {
		x, ok := parseDigits(cell(role), t.mark)
		if !isBlank(cell(role)) && (!ok || x < 0 || x > 1<<53 || x != float64(int(x))) {
			run.fault(line, "%s %q: want a whole number", role, cell(role))
		}
		return int(x)
	}
	series.Threads = whole("threads")
	sample := schema.Sample{Round: int32(whole("round")), Iterations: int64(whole("iterations")), Flags: schema.ParseFlags(cell("flags"))}
	status := cmp.Or(statusOf(cell("outcome")), schema.OK)
	if status != schema.OK {
		run.mark(series, status, cmp.Or(cell("remark"), cell("outcome")))
		return run.err
	}
	first := len(run.Results)
	defer func() { t.annotate(run.Results[first:], row) }()
	for i, c := range t.columns {
		switch {
		case c.role != "value":
		case t.verbatim && cell("metric") != "" || cell("status") != "":
			t.exportedValue(run, line, series, cell, row[i], sample)
		default:
			t.value(run, line, series, c, row[i], cell("unit"), cell("metric"), sample)
		}
	}
	return run.err
}

// annotate gives the results that a row has added its note, and the statistics that a summary has no place for.
func (t *csvTable) annotate(results []schema.Result, row []string) {
	for i, c := range t.columns {
		for j := range results {
			switch c.role {
			case "remark":
				results[j].Note = row[i]
			case "spread":
				detail(&results[j], c.name, row[i])
			}
		}
	}
}

// run returns the run of a row: each distinct timestamp, commit and machine is one.
func (t *csvTable) run(line int, cell func(role string) string) (*builder, error) {
	stamp := cell("timestamp")
	at, err := textin.Time(stamp, t.order)
	if stamp != "" && err != nil {
		if strings.Contains(err.Error(), "month first") {
			return nil, t.source.errorf(line, "%w, or give --date-order dmy or mdy", err)
		}
		return nil, t.source.errorf(line, "%w", err)
	}
	instant := strconv.FormatInt(at.UnixMicro(), 10)
	run, isNew := t.get(cell("run_uid"), instant, cell("commit"), cell("branch"), cell("machine"))
	run.StartedAt, run.Machine = at, cell("machine")
	run.Commit, run.Branch = cell("commit"), cell("branch")
	if cell("run_uid") != "" {
		run.verbatim = true
		run.Machine = cmp.Or(run.Machine, schema.UnknownMachine)
		if isNew {
			t.exportedRun(run, line, cell)
		}
	}
	return run, nil
}

func (t *csvTable) value(run *builder, line int, series schema.Series, c *csvColumn, cell, rowUnit, rowMetric string, sample schema.Sample) {
	if isBlank(cell) {
		t.source.warnf(line, "%s has no value, and was left out", c.name)
		return
	}
	digits, cellUnit, _ := cutQuantity(cell)
	x, ok := parseDigits(digits, t.mark)
	if !ok {
		run.fault(line, "%s %q: want a number with %q as its decimal mark", c.name, cell, t.mark)
		return
	}
	use := csvUse{c, cmp.Or(cellUnit, rowUnit, c.unit, t.source.CSV.Unit)}
	if _, hasUnits := t.roles["unit"]; use.unit == "" && (hasUnits && rowMetric == "" || c.cellUnit != "" || rowMetric == schema.MetricTime) {
		run.fault(line, "%s %q has no unit; give one with --unit", c.name, cell)
	}
	meant, seen := t.meant[use]
	if !seen {
		_, hasImpl := t.roles["impl"]
		meant.metric, meant.impl, meant.statistic = c.meaning(strings.TrimSuffix(width.Fold.String(use.unit), "."), !hasImpl)
		if meant.better == "" && use.unit != "" && rowMetric == "" {
			t.source.warnf(line, "%q is no unit that benchdb knows, so it is a metric of its own, with no better direction", use.unit)
		}
		t.meant[use] = meant
		if use.unit == "" {
			t.source.warnf(0, "no unit is stated, so the values are stored as they are and not as time; give one with --unit")
		}
	}
	series.Impl = cmp.Or(series.Impl, meant.impl)
	meant.name = cmp.Or(rowMetric, meant.name)
	if meant.name == schema.MetricTime && meant.unit != schema.Nanoseconds {
		run.fault(line, "%q is not a unit of time", use.unit)
	}
	if meant.statistic != "" {
		if r := run.result(series, meant.metric); r.Reported != nil && schema.Finite(*r.Reported.Fields()[aggregateNames[meant.statistic]]) {
			run.fault(line, "a second %s for %s; add a column that tells the rows apart", meant.statistic, series.Name())
		}
		run.aggregate(series, meant.metric, meant.statistic, number{x, true})
	} else if sample.Value = x * meant.scale; run.usable(line, series.Benchmark, meant.metric, sample.Value) {
		r := run.result(series, meant.metric)
		r.Samples = append(r.Samples, sample)
	}
}
