package formats

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/transform"

	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/internal/textout"
	"github.com/benchdb/benchdb/schema"
)

// How benchdb's own CSV export is read back.

// isExportHeader reports whether a file starts as benchdb writes one. An export that was
// rearranged or saved with another separator is tidied, as anyone's file is.
func isExportHeader(l csvLayout) bool {
	samples, verdict := strings.Fields(csvSampleColumns), strings.Fields(csvVerdictColumns)
	known := slices.Equal(l.header, samples) || slices.Equal(l.header, slices.Concat(samples, verdict))
	return known && l.separator == ',' && l.headerLine == 1 && !l.bareCR
}

// verbatimRows calls each with every row of an export, padded to width. Its cells are neither trimmed nor normalised.
func verbatimRows(s *source, width int, each func(line int, row []string) error) error {
	reader := csv.NewReader(transform.NewReader(s.text(), &keepCR{}))
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return s.errorf(bad.StartLine, "%w", bad.Err)
		}
		if err != nil {
			return s.errorf(0, "%w", err)
		}
		line, _ := reader.FieldPos(0)
		isHeader := line == 1 || len(row) > 1 && row[0] == "run_uid" && row[1] == "timestamp" // exports may be joined
		isComment := strings.HasPrefix(row[0], "#") && isEmptyRow(row[1:])
		if isHeader || isComment || isEmptyRow(row) {
			continue
		}
		for i, cell := range row {
			row[i] = textout.Undefuse(cell)
		}
		row = append(row, make([]string, max(width-len(row), 0))...)
		if err := each(line, row); err != nil {
			return err
		}
	}
}

func isEmptyRow(row []string) bool {
	return !slices.ContainsFunc(row, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// keepCR doubles the carriage return of each CRLF within quotes, since [csv.Reader] drops one.
type keepCR struct{ quoted, afterCR bool }

func (k *keepCR) Reset() { *k = keepCR{} }

func (k *keepCR) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for ; read < len(src); read++ {
		if written+len("\r\n") > len(dst) {
			return written, read, transform.ErrShortDst
		}
		c := src[read]
		if c == '\n' && k.afterCR && k.quoted {
			dst[written] = '\r'
			written++
		}
		dst[written] = c
		written++
		k.quoted = k.quoted != (c == '"')
		k.afterCR = c == '\r'
	}
	return written, read, nil
}

// exportedRun fills in a run from its first row. It keeps its uid, and so is not stored twice.
func (t *csvTable) exportedRun(run *builder, line int, cell func(role string) string) {
	run.UID = cell("run_uid")
	run.RecordedAt = time.Now()
	run.Status = cmp.Or(schema.RunStatus(cell("run_status")), schema.Complete)
	if run.Status != schema.Complete && run.Status != schema.Interrupted {
		run.fault(line, "run_status %.80q: want complete or interrupted", run.Status)
	}
	run.Dirty = boolCell(run, line, "dirty", cell("dirty"))
	excluded := boolCell(run, line, "excluded", cell("excluded"))
	run.Excluded = excluded != nil && *excluded
	run.Tags = labelsCell(run, line, "tags", cell("tags"))
	if text := cell("commit_time"); text != "" {
		var err error
		if run.CommitTime, err = textin.Time(text, t.order); err != nil {
			run.fault(line, "commit_time: %w", err)
		}
	}
}

// exportedValue adds a row that names its own metric, and may give its status.
func (t *csvTable) exportedValue(
	run *builder, line int, series schema.Series, cell func(role string) string, value string, sample schema.Sample,
) {
	m := t.exportedMetric(run, line, cell)
	status := cmp.Or(schema.Status(cell("status")), schema.OK)
	if !status.Valid() {
		run.fault(line, "status %.80q: want ok, unavailable, skipped, failed, wrong, suspect or timeout", status)
	}
	value = strings.TrimSpace(value)
	if isBlank(value) && status == schema.OK {
		t.source.warnf(line, "value has no value, and was left out")
		return
	}
	if !isBlank(value) {
		x, ok := parseDigits(value, t.mark)
		if !ok {
			run.fault(line, "value %.80q: want a number with %q as its decimal mark", value, t.mark)
		}
		if sample.Value = x * m.scale; !run.usable(line, series.Benchmark, m, sample.Value) {
			return
		}
	}
	r := run.result(series, m)
	if !isBlank(value) {
		r.Samples = append(r.Samples, sample)
	}
	if r.Status == schema.OK { // one row that is not ok settles it
		r.Status, r.Note = status, cell("note")
	}
}

// exportedMetric takes a row's metric and unit as they are. Only a time that was given another unit is scaled.
func (t *csvTable) exportedMetric(run *builder, line int, cell func(role string) string) metric {
	unit := cmp.Or(cell("unit"), t.source.CSV.Unit)
	usual, _ := metricOf(unit)
	m := metric{name: cell("metric"), unit: unit, better: usual.better, scale: 1}
	switch {
	case m.name == "" && unit == "":
		run.fault(line, "the row has no metric and no unit")
	case m.name == "" || m.name == schema.MetricTime && usual.name == schema.MetricTime:
		m = usual
	case m.name == schema.MetricTime:
		run.fault(line, "%.80q is not a unit of time", unit)
	}
	if _, stated := t.roles["better"]; stated {
		m.better = schema.Better(cell("better"))
	}
	if !m.better.Valid() {
		run.fault(line, "better %.80q: want lower, higher or nothing", m.better)
	}
	return m
}

// labelsCell reads a JSON object of strings. An empty cell is an empty object.
func labelsCell(run *builder, line int, column, text string) schema.Labels {
	labels := schema.Labels{}
	if text != "" && (json.Unmarshal([]byte(text), &labels) != nil || labels == nil) {
		run.fault(line, `%s %.80q: want a JSON object of strings, such as {"n":"100"}`, column, text)
		return schema.Labels{}
	}
	return labels
}

// boolCell returns nil for an empty cell.
func boolCell(run *builder, line int, column, text string) *bool {
	if text == "" {
		return nil
	}
	set, err := strconv.ParseBool(zeroFraction.ReplaceAllString(text, "")) // a data frame writes 1 as 1.0
	if err != nil {
		run.fault(line, "%s %.80q: want 0 or 1", column, text)
	}
	return &set
}
