package formats

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

var (
	goTextSign = regexp.MustCompile(`^(Benchmark[^\s,;]*[ \t]+\d+[ \t]+[-+.\dNI]|Benchmark[^\n,;]*/op|goos: |--- (FAIL|SKIP): Benchmark|PASS$|(ok|FAIL)\s*\t)`)
	goConfig   = regexp.MustCompile(`^([a-z][^\s:A-Z]*):(?:[ \t]+(.*))?$`)
	goOutcome  = regexp.MustCompile(`--- (FAIL|SKIP): Benchmark(\S*)`)
	goCrash    = regexp.MustCompile(`^(Benchmark\S*\s+)?(panic|fatal error): `)
	goEnd      = regexp.MustCompile(`^(PASS|FAIL|ok)(\s|$)`)
)

// goExact on a Unit line says that the metric has no noise.
const goExact = "assume=exact"

func goFormat() format {
	isEvent := func(o *outline) bool { return o.has("Action") }
	return format{
		name: "go", isFresh: true,
		json:    &jsonForm{isEvent, readGoJSON},
		console: &consoleForm{[]string{"Benchmark", "goos: ", "PASS", "ok", "FAIL"}, goTextSign, readGoText},
	}
}

func readGoText(s *source) error {
	all := s.newRuns()
	p := newGoParser(all, &goMessages{})
	err := s.lines(func(n int, line []byte, rest io.Reader) error {
		if rest == nil {
			return p.line(n, line)
		}
		end := &lastBytes{kept: slices.Clone(line[len(line)-goEdgeBytes:])}
		if _, err := io.Copy(end, rest); err != nil {
			return s.errorf(n, "%w", err)
		}
		return p.longLine(n, line[:goEdgeBytes], end.kept)
	})
	if err != nil {
		return err
	}
	if err := p.endProcess(); err != nil {
		return err
	}
	return all.finish()
}

// goParser reads the output of go test processes, one after another.
type goParser struct {
	*runs
	config  schema.Labels // in force, but for pkg
	pkg     string
	metrics map[string]metric // by unit
	run     *builder          // of config; nil if that has changed
	process int
	inBody  bool // a benchmark has begun in this process
	failed  bool // one has failed in this package
	// doubtful are lines among the results that are configuration if a benchmark is run again below them, and otherwise a log.
	doubtful schema.Labels
	messages *goMessages

	// The last benchmark, since its results tend to come together.
	name   string
	series schema.Series
	places []goPlace

	// A name whose result has yet to come, because the benchmark printed something.
	pending     string
	pendingLine int
	pendingBad  string // what followed the name, if it looked meant for a result
	log         string // since the last result
	failure     int    // the result that takes the log lines that follow, or -1
	fields      [][]byte
	processOf   map[*builder][]int // of each result's last sample
}

type goPlace struct {
	unit string
	metric
	index int
}

// goMessages are the compiler's, by the package that they are about.
type goMessages struct {
	byPackage map[string]string
	last      string
}

var goMessage = regexp.MustCompile(`^\S+\.go:\d+(:\d+)?: `)

// take reports whether a line is the compiler's.
func (m *goMessages) take(text string) bool {
	if name, isHeading := strings.CutPrefix(text, "# "); isHeading {
		m.last, _, _ = strings.Cut(name, " ")
		return true
	}
	if m.last == "" || !goMessage.MatchString(text) {
		return false
	}
	if len(m.byPackage[m.last]) < proc.TailBytes {
		m.byPackage = with(m.byPackage, m.last, m.byPackage[m.last]+" "+text)
	}
	return true
}

// about returns those of a package, or else those of the last one, which it may have imported.
func (m *goMessages) about(pkg string) string {
	return cmp.Or(m.byPackage[pkg], m.byPackage[pkg+"_test"], m.byPackage[m.last])
}

func newGoParser(all *runs, messages *goMessages) *goParser {
	return &goParser{runs: all, messages: messages, config: schema.Labels{}, metrics: map[string]metric{}, failure: -1, processOf: map[*builder][]int{}}
}

func (p *goParser) line(n int, line []byte) error {
	p.fields = slices.AppendSeq(p.fields[:0], bytes.FieldsSeq(line))
	if len(p.fields) == 0 {
		return nil
	}
	name, named := bytes.CutPrefix(p.fields[0], []byte("Benchmark"))
	switch {
	case named && isGoResult(p.fields[1:]):
		return cmp.Or(p.settle(), p.result(n, name, p.fields[1:]))
	case p.pending != "" && isGoResult(p.fields) && bytes.ContainsAny(line, "\t/"):
		return p.result(n, []byte(p.pending), p.fields)
	}
	text := strings.TrimRight(string(line), " \t")
	if m := goOutcome.FindStringSubmatch(text); m != nil {
		return p.fail(n, m[2], map[string]schema.Status{"FAIL": schema.Failed, "SKIP": schema.Skipped}[m[1]])
	}
	named = named && strings.HasPrefix(text, "Benchmark") && (len(name) == 0 || name[0] < 'a' || name[0] > 'z')
	if named {
		if err := p.settle(); err != nil {
			return err
		}
		p.pending, p.pendingLine, p.inBody, p.log, p.failure = string(name), n, true, "", -1
		if len(p.fields) == 2 && isCount(p.fields[1]) { // as after b.ReportMetric(0, "ns/op")
			p.source.warnf(n, "%s reports no figure, and was left out", name)
		} else if len(p.fields) > 1 && (strings.Contains(text, "/op") || isCount(p.fields[1])) {
			p.pendingBad = string(bytes.Join(p.fields[1:], []byte(" ")))
		}
	}
	// What a benchmark prints without a newline runs into its result.
	for i := 2; p.pending != "" && i+2 < len(p.fields); i++ {
		if string(p.fields[i+2]) == "ns/op" && isGoResult(p.fields[i:]) && !isCount(p.fields[i-1]) {
			return p.result(n, []byte(p.pending), p.fields[i:])
		}
	}
	if named && !strings.Contains(text, "panic: ") {
		return nil
	}
	return p.other(n, text)
}

// goEdgeBytes is how much of each end of a line shows what it is: room for a result with many metrics.
const goEdgeBytes = 4096

// longLine takes the two ends of a line that is past the limit. It passes over a log, and refuses anything else.
func (p *goParser) longLine(n int, start, end []byte) error {
	tooLong := maxLine.exceeded("the line")
	config := goConfig.FindSubmatch(start)
	switch {
	case bytes.HasPrefix(bytes.TrimSpace(start), []byte("Benchmark")),
		config != nil && p.configures(string(config[1])),
		goOutcome.Match(start) || goOutcome.Match(end),
		bytes.HasPrefix(start, []byte("panic: ")) || bytes.HasPrefix(start, []byte("fatal error: ")),
		p.pending != "" && bytes.Contains(end, []byte("/op")): // a log that runs into its result
		return p.source.errorf(n, "%w", tooLong)
	}
	p.source.warnf(n, "%v, and was passed over", tooLong)
	return nil
}

func (p *goParser) other(n int, text string) error {
	m := goConfig.FindStringSubmatch(text)
	switch crash := goCrash.MatchString(text); {
	case p.messages.take(text):
	case crash && p.pending != "":
		p.log = text
		err := p.fail(n, p.pending, schema.Failed)
		p.failure = -1
		return err
	case crash && strings.HasPrefix(text, "panic: "):
		p.log = text
		p.source.warnf(n, "the test binary crashed, so benchmarks may be missing: %s", text)
	case goEnd.MatchString(text):
		// A package that fails to build, or dies between benchmarks, names none of them.
		if len(p.fields) > 1 && string(p.fields[0]) == "FAIL" && !p.failed {
			if strings.Contains(text, " failed]") { // to build, or to be set up
				p.log = p.messages.about(string(p.fields[1]))
			}
			p.current().mark(goNamed(vocab.PackageBenchmark, string(p.fields[1]), 0), schema.Failed, strings.Join(strings.Fields(text+" "+p.log), " "))
		}
		p.failed, p.log = p.failed && len(p.fields) == 1, ""
		return p.endProcess()
	case len(p.fields) > 2 && string(p.fields[0]) == "Unit":
		m := p.metric(string(p.fields[1]))
		if _, better, ok := strings.Cut(text, " better="); ok && (strings.HasPrefix(better, "higher") || strings.HasPrefix(better, "lower")) {
			m.better = schema.Better(strings.Fields(better)[0])
			p.better[m.name] = m.better
		}
		p.metrics[string(p.fields[1])] = m
		if slices.Contains(strings.Fields(text), goExact) {
			p.exact[m.name] = true
		}
	case m != nil && p.configures(m[1]):
		return p.configure(n, m[1], m[2])
	case m != nil && p.pending == "" && !slices.Contains(goLogKeys, m[1]) && len(p.doubtful) < maxSettings:
		p.doubtful, p.failure = with(p.doubtful, m[1], m[2]), -1
	case text[0] != ' ' && text[0] != '\t':
		p.failure = -1
	case p.failure >= 0:
		if r := &p.run.Results[p.failure]; len(r.Note) < proc.TailBytes {
			p.log = strings.TrimSpace(p.log + "\n" + strings.TrimSpace(text))
			r.Note = p.log
		}
	case len(p.log) < proc.TailBytes:
		p.log = strings.TrimSpace(p.log + "\n" + strings.TrimSpace(text))
	}
	return nil
}

// configures tells a line of configuration from a line of logging, which looks the same.
func (p *goParser) configures(key string) bool {
	_, seen := p.config[key]
	if oneOf(key, "goos goarch pkg cpu") {
		return true
	}
	return !slices.Contains(goLogKeys, key) && p.pending == "" && (!p.inBody || seen || key == "commit")
}

var goLogKeys = strings.Fields("error err warning warn info debug trace fatal panic log go signal coverage testing")

// settleDoubts makes configuration of the doubtful lines, if the benchmark below them has a result above them too.
func (p *goParser) settleDoubts(n int, name string) error {
	doubtful := p.doubtful
	if p.doubtful = nil; p.current().existing(goSeries(name, p.pkg, 1), wallTime(1)) == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(doubtful)) {
		if err := p.configure(n, key, doubtful[key]); err != nil {
			return err
		}
	}
	return nil
}

// metricIn returns that of a result's nth unit. If two would be one metric, as ns/op and ms are, all but Go's own are named after their units.
func (p *goParser) metricIn(fields [][]byte, n int) metric {
	unit := string(fields[n])
	m := p.metric(unit)
	for i := 2; i < len(fields) && unit != "ns/op" && len(fields) < 2*mostUnits; i += 2 {
		other := p.metric(string(fields[i]))
		if i != n && other.name == m.name && other.unit == m.unit && (i < n || string(fields[i]) == "ns/op") {
			return m.named(unit)
		}
	}
	return m
}

// mostUnits bounds those of a result that are held against each other.
const mostUnits = 100

func (p *goParser) configure(n int, key, value string) (err error) {
	if _, known := p.config[key]; !known && len(p.config) == maxSettings {
		return p.source.errorf(n, "%w", tooMany("configuration keys", maxSettings))
	}
	if err := maxName.check("a configuration key or value", int64(max(len(key), len(value)))); err != nil {
		return p.source.errorf(n, "%w", err)
	}
	if key == "goos" {
		err = p.endProcess()
	}
	p.name, p.failure = "", -1
	if key == "pkg" {
		p.pkg = value
	} else if p.config[key] != value {
		p.config[key], p.run = value, nil
		if value == "" {
			delete(p.config, key)
		}
	}
	return err
}

func (p *goParser) endProcess() error {
	p.process, p.inBody, p.failure, p.doubtful = p.process+1, false, -1, nil
	return p.settle()
}

// settle gives up on a name that got no result. One that stood alone is only
// an announcement, or the parent of sub-benchmarks.
func (p *goParser) settle() error {
	bad := p.pendingBad
	p.pending, p.pendingBad = "", ""
	if bad != "" {
		return p.source.errorf(p.pendingLine, "malformed result %.80q: want an iteration count, then pairs of a number and a unit", bad)
	}
	return nil
}

func isCount(field []byte) bool {
	return len(field) < 19 && !slices.ContainsFunc(field, func(c byte) bool { return c < '0' || c > '9' })
}

func isGoResult(fields [][]byte) bool {
	if len(fields) < 3 || len(fields)%2 == 0 || !isCount(fields[0]) {
		return false
	}
	for i := 1; i < len(fields); i += 2 {
		if isCount(fields[i+1]) {
			return false
		}
		if !isCount(fields[i]) {
			if _, err := strconv.ParseFloat(string(fields[i]), 64); err != nil {
				return false
			}
		}
	}
	return true
}

func (p *goParser) metric(unit string) metric {
	m, ok := p.metrics[unit]
	if !ok {
		m, _ = metricOf(unit)
		p.metrics[unit] = m
	}
	return m
}

// current returns the run of the configuration in force.
func (p *goParser) current() *builder {
	if p.run != nil {
		return p.run
	}
	run, isNew := p.get(p.config.JSON())
	if c := p.config; isNew {
		maps.Copy(run.Env, c)
		run.Machine = cmp.Or(c["machine"], vocab.MachineName(c["cpu"], 0, c["goos"], c["goarch"]))
		run.Commit, run.Branch = c["commit"], c["branch"]
		date := shorten(cmp.Or(c["date"], c["runstamp"]), quotedBytes) // no date is that long
		run.StartedAt, _ = textin.Time(date, "")                       // unknown if there is none
		run.CommitTime, _ = time.Parse(time.RFC3339, c["commit-time"])
	}
	p.run = run
	return run
}

func (p *goParser) result(n int, name []byte, fields [][]byte) error {
	if p.doubtful != nil {
		if err := p.settleDoubts(n, string(name)); err != nil {
			return err
		}
	}
	run := p.current()
	if p.name != string(name) || p.name == "" {
		p.name, p.places = string(name), p.places[:0]
		p.series = goSeries(p.name, p.pkg, 1)
	}
	p.pending, p.pendingBad, p.log, p.failure, p.inBody = "", "", "", -1, true
	iterations, _ := strconv.ParseInt(string(fields[0]), 10, 64)
	processOf := p.processOf[run]
	for i := 0; 2*i+2 < len(fields); i++ {
		if unit := fields[2*i+2]; i == len(p.places) || p.places[i].unit != string(unit) {
			if err := run.admit(n, p.series, string(unit)); err != nil {
				return err
			}
			p.places = append(p.places[:i], goPlace{string(unit), p.metricIn(fields, 2*i+2), -1})
		}
		place := &p.places[i]
		value, _ := strconv.ParseFloat(string(fields[2*i+1]), 64)
		value *= place.scale
		if !run.usable(n, p.name, place.metric, value) {
			continue
		}
		if place.index < 0 {
			place.index = run.at(p.series, place.metric)
			processOf = append(processOf, make([]int, len(run.Results)-len(processOf))...)
			p.processOf[run] = processOf
		}
		r, round := &run.Results[place.index], int32(0)
		if r.Samples == nil && place.index > 0 { // most benchmarks run as often as the one before
			r.Samples = make([]schema.Sample, 0, min(len(run.Results[max(place.index-len(fields)/2, 0)].Samples), 100))
		}
		if len(r.Samples) > 0 {
			round = r.Samples[len(r.Samples)-1].Round
			if processOf[place.index] != p.process {
				round++
			}
		}
		r.Samples = append(r.Samples, schema.Sample{Value: value, Iterations: iterations, Round: round})
		processOf[place.index] = p.process
	}
	return run.err
}

// fail marks a benchmark. Go does not always print its thread count then.
func (p *goParser) fail(n int, name string, status schema.Status) error {
	if rest, ok := strings.CutPrefix(p.pending, name+"-"); ok && isCount([]byte(rest)) {
		name = p.pending
	}
	run, series := p.current(), goSeries(name, p.pkg, 0)
	if err := run.admit(n, series); err != nil {
		return err
	}
	run.mark(series, status, p.log)
	p.failed = p.failed || status == schema.Failed
	p.pending = ""
	p.pendingBad = ""
	p.log = ""
	p.failure = run.at(series, wallTime(1))
	p.inBody = true
	return nil
}
