package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/schema"
)

// What the columns of a CSV file mean.

// csvColumn is a column, with what a first pass over the file saw in it.
type csvColumn struct {
	name       string // in lower case
	stem, unit string // of a name such as "sort_ms" or "Sort (ms)"
	role       string // a field of the series or the run, "value", or "" for a param
	dated      bool   // its name says that it holds dates

	numbers, others    int
	statuses           int // of the others
	fractional, dotted bool
	uneven             bool // it has a fraction that is not zero
	cellUnit           string
	mark               byte
	doubtLine          int // of a number such as 1,234
	order              textin.DateOrder
}

var headerUnit = regexp.MustCompile(`^(.*?)[ _]*[(\[]([^)\]]+)[)\]]$|^(?:(.*?)[ _.]+(?:in[ _])?)?([^ _.]+(?:_per_[^ _]+)?)$`)

func newCSVColumn(header string) *csvColumn {
	c := &csvColumn{name: strings.ToLower(header)}
	c.stem = c.name
	c.dated = c.isOneOf("timestamp started_at") || strings.HasPrefix(c.name, "date")
	if m := headerUnit.FindStringSubmatch(header); m != nil {
		unit := strings.ReplaceAll(m[2]+m[4], "_per_", "/")
		// Alone, these name a statistic or a size far more often than a unit.
		bare := m[2] == "" && (strings.EqualFold(unit, "min") || m[3] == "" && len(unit) == 1 || strings.EqualFold(unit, "b"))
		if _, known := metricOf(unit); known && !bare || m[2] != "" {
			c.stem, c.unit = strings.ToLower(m[1]+m[3]), unit
		}
	}
	return c
}

func (c *csvColumn) see(line int, cell string) {
	if isBlank(cell) {
		return
	}
	if c.dated && c.order == "" {
		c.order = textin.OrderOf(cell)
	}
	digits, unit, ok := cutQuantity(cell)
	if !ok {
		if c.others++; c.name == "status" && statusOf(cell) != "" {
			c.statuses++
		}
		return
	}
	c.numbers++
	c.cellUnit = cmp.Or(c.cellUnit, unit)
	c.mark = cmp.Or(c.mark, decimalMark(digits))
	c.uneven = c.uneven || strings.ContainsAny(digits, ".,eE") && !zeroFraction.MatchString(digits)
	c.dotted = c.dotted || strings.Contains(digits, ".")
	c.fractional = c.fractional || strings.ContainsAny(digits, ".,eE")
	if strings.Contains(digits, ",") && c.doubtLine == 0 {
		c.doubtLine = line
	}
}

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

var wordBreaks = strings.NewReplacer(" ", "_", "-", "_")

// isOneOf takes "Git Commit" for git_commit.
func (c *csvColumn) isOneOf(names string) bool { return oneOf(wordBreaks.Replace(c.name), names) }

const timeWords = "time times elapsed duration latency runtime wall walltime real value"

func namesValue(header string) bool {
	c := newCSVColumn(header)
	return oneOf(c.stem, timeWords) || timeScale(c.unit) > 0
}

// measures reports whether a column's unit makes it a measurement. A size is a param unless it is of memory.
func (c *csvColumn) measures() bool {
	m, known := metricOf(cmp.Or(c.unit, c.cellUnit))
	if m.name == "memory" {
		return strings.Contains(c.stem, "mem") || strings.Contains(c.stem, "rss") || strings.Contains(c.stem, "alloc")
	}
	return known && c.numbers > 0 && !oneOf(c.stem, "timeout budget interval")
}

// csvNoteColumns hold free text.
const csvNoteColumns = "remark remarks note notes comment comments"

// statusOf returns what a word in a column of statuses means, or "".
func statusOf(text string) schema.Status {
	for status, words := range map[schema.Status]string{
		schema.OK:      "ok pass passed success succeeded done completed",
		schema.Failed:  "fail failed failure error errored crash crashed oom",
		schema.Timeout: "timeout timed_out",
		schema.Skipped: "skip skipped",
		schema.Wrong:   "wrong",
	} {
		if oneOf(wordBreaks.Replace(strings.ToLower(text)), words) {
			return status
		}
	}
	return ""
}

// otherStatistic matches the end of the name of an error, a spread or a percentile that a summary has no place for.
var otherStatistic = regexp.MustCompile(`(^|[ _.])(err|error|stderr|sem|moe|margin|ci(\d\d)?([ _](low|high|lower|upper))?|variance|mad|iqr|q[13]|p\d{2,4}([._]\d+)?)$`)

func (c *csvColumn) isSpread() bool {
	statistic := strings.TrimLeft(otherStatistic.FindString(c.stem), " _.")
	_, hasPlace := aggregateNames[statistic]
	return c.numbers > 0 && statistic != "" && !hasPlace
}

// isLevel reports whether a column may be the figure that a spread is of.
func (c *csvColumn) isLevel() bool {
	_, isStatistic := aggregateNames[c.stem]
	return c.measures() || isStatistic || oneOf(c.stem, timeWords)
}

type csvColumns []*csvColumn

func (cs csvColumns) find(role string) int {
	return slices.IndexFunc(cs, func(c *csvColumn) bool { return c.role == role })
}

func (cs csvColumns) has(name string) bool {
	return slices.ContainsFunc(cs, func(c *csvColumn) bool { return c.name == name })
}

// give hands role to the free columns that match, and returns their names.
func (cs csvColumns) give(role string, match func(c *csvColumn) bool) (names []string) {
	for _, c := range cs {
		if c.role == "" && match(c) && (role == "value" || role == "ignored" || role == "spread" || len(names) == 0) {
			c.role, names = role, append(names, c.name)
		}
	}
	return names
}

// assign decides every column's role.
func (cs csvColumns) assign(s *source, headerLine int) error {
	o := s.CSV
	for i, c := range cs {
		if c.name != "" && slices.ContainsFunc(cs[:i], func(other *csvColumn) bool { return other.name == c.name }) {
			return s.errorf(headerLine, "two columns are named %q", c.name)
		}
	}
	for role, names := range map[string][]string{"value": o.ValueColumns, "benchmark": o.NameColumn, "round": o.RoundColumn, "ignored": o.IgnoreColumns} {
		for _, name := range names {
			if cs.give(role, func(c *csvColumn) bool { return strings.EqualFold(c.name, name) }) == nil {
				return s.errorf(headerLine, "no column is named %q", name)
			}
		}
	}
	roles := "benchmark unit timestamp commit machine impl backend threads metric"
	if cs.has("run_uid") { // benchdb's own export
		roles += " run_uid params device round seq iterations flags"
		if cs.has("run_status") {
			roles += " " + csvVerdictColumns
		}
	}
	for role := range strings.FieldsSeq(roles) {
		if cs.find(role) < 0 {
			cs.give(role, func(c *csvColumn) bool { return c.name == role })
		}
	}
	cs.give("ignored", func(c *csvColumn) bool { return c.name == "" }) // a data frame's index
	for role, names := range map[string]string{"benchmark": "name test funcname function query kernel", "timestamp": "date datetime started_at", "commit": "git_commit"} {
		if cs.find(role) < 0 {
			cs.give(role, func(c *csvColumn) bool { return c.isOneOf(names) })
		}
	}
	if cs.find("commit") >= 0 { // alone, it may as well be a branch in the code
		cs.give("branch", func(c *csvColumn) bool { return c.name == "branch" })
	}
	if cs.find("unit") < 0 {
		cs.give("unit", func(c *csvColumn) bool { return c.numbers == 0 && c.isOneOf("units time_unit value_unit") })
	}
	if !cs.has("run_uid") { // there they were params
		cs.give("remark", func(c *csvColumn) bool { return c.isOneOf(csvNoteColumns) })
		cs.give("outcome", func(c *csvColumn) bool { return c.statuses > 0 && c.statuses == c.others+c.numbers })
	}
	if slices.ContainsFunc(cs, func(c *csvColumn) bool {
		return c.role == "value" || c.role == "" && c.numbers > 0 && !c.isSpread() && c.isLevel()
	}) {
		cs.give("spread", (*csvColumn).isSpread)
	}
	err := cs.assignValues(s, headerLine)
	cs.give("spread", func(c *csvColumn) bool { return c.others == 0 && c.isOneOf("sd std stdev stddev cv") }) // with no unit of its own
	for _, c := range cs {
		switch {
		case c.role != "" || c.others > 0:
		case oneOf(c.name, "run rep repeat repetition trial iteration sample round"):
			s.warnf(headerLine, "%s is a param, so each of its values is a series; if it counts repetitions, use --round-column or --ignore-column", c.name)
		case c.uneven:
			s.warnf(headerLine, "%s is a param, so each of its values is a series; if it was measured, use --value-column or --ignore-column", c.name)
		}
	}
	return err
}

func (cs csvColumns) assignValues(s *source, headerLine int) error {
	for _, match := range []func(*csvColumn) bool{
		func(c *csvColumn) bool { return c.stem == "value" },
		func(c *csvColumn) bool { return c.measures() },
		func(c *csvColumn) bool { return c.numbers > 0 && oneOf(c.stem, timeWords) },
	} {
		if cs.find("value") < 0 {
			cs.give("value", match)
		}
	}
	if cs.find("value") >= 0 {
		return nil
	}
	// Nothing says which columns are measured: take those with fractions, else all numbers but a size.
	fractions := slices.ContainsFunc(cs, func(c *csvColumn) bool { return c.role == "" && c.others == 0 && c.fractional })
	names := cs.give("value", func(c *csvColumn) bool {
		return c.others == 0 && c.numbers > 0 && c.fractional == fractions && !oneOf(c.name, "n size id")
	})
	if !fractions && !slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "time") }) && cs.find("unit") < 0 && s.CSV.Unit == "" {
		return s.errorf(headerLine, "%w: cannot tell which column was measured; name it with --value-column, and its unit with --unit", ErrNoResults)
	}
	if names == nil {
		return s.errorf(headerLine, "no column holds numbers; name the measured one with --value-column")
	}
	s.warnf(headerLine, "took %s as the measured columns; name others with --value-column", strings.Join(names, ", "))
	return nil
}

var timeSuffix = regexp.MustCompile(`(^|[ _.])(` + strings.Join(strings.Fields(timeWords), "|") + `)($|[ _.])`)

// meaning says what a value column holds, given its unit: a metric, an impl if
// the table is wide, and a statistic if it is not a raw sample.
func (c *csvColumn) meaning(unit string, wide bool) (m metric, impl, statistic string) {
	stem := c.stem
	m, _ = metricOf(unit)
	if m.unit != schema.Nanoseconds {
		if stem != "value" && stem != "" && stem != schema.MetricTime {
			m.name = stem
		}
		if unit == "" {
			m.name, m.unit = cmp.Or(m.name, "value"), "unknown"
			if stem != "value" && timeSuffix.MatchString(stem) {
				m.better = schema.Lower
			}
		}
		return m, "", ""
	}
	for strings.Trim(stem, " _.") != "" && timeSuffix.MatchString(stem) {
		stem = strings.Trim(timeSuffix.ReplaceAllString(stem, "_"), "_")
	}
	cut := strings.LastIndexAny(stem, " _.")
	if _, ok := aggregateNames[stem[cut+1:]]; ok {
		stem, statistic = stem[:max(cut, 0)], stem[cut+1:]
	}
	switch {
	case stem == "":
	case stem == "sys":
		m.name = schema.MetricSystemTime
	case oneOf(stem, "user system") || stem == "cpu" && c.stem != stem || !wide:
		m.name = stem + "_time"
	default:
		impl = stem
	}
	return m, impl, statistic
}
