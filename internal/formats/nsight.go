package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/schema"
)

// Nsight Compute's --csv has a row for each metric of each launch. With --page raw it has a column for each, and their units in the first row.

func nsightFormat() format {
	return format{
		name: "ncu", isFresh: true,
		table:      &tableForm{"Kernel Name", hasColumns("ID", "Process ID", "Kernel Name"), readNsight},
		unreadable: &unreadableForm{regexp.MustCompile(`Section: (GPU Speed Of Light|Command line profiler metrics)`), "give it --csv"},
	}
}

type nsight struct {
	run *builder
	// processes has the round of each, and launch the metrics that the last launch has given.
	processes map[word]int
	launch    word
	given     map[metric]bool
}

func readNsight(s *source, l csvLayout) error {
	n := &nsight{run: s.newRun(), processes: map[word]int{}}
	var units object
	err := l.objects(s, func(line int, row object) error {
		switch {
		case slices.Contains(l.header, "Metric Name"):
			n.add(line, row, string(row["Metric Name"]), string(row["Metric Unit"]), row["Metric Value"])
		case row["ID"] == "":
			units = row
		default:
			for _, column := range l.header {
				if strings.Contains(column, "__") { // as every metric's name has
					n.add(line, row, column, string(units[column]), row[column])
				}
			}
		}
		return n.run.err
	})
	if err != nil {
		return err
	}
	return n.run.finish()
}

// add keeps a launch as a sample, and a process as a round.
func (n *nsight) add(line int, row object, name, unit string, text word) {
	m, value := nsightMetric(name, unit), numberOf(string(text))
	if launch := row["Process ID"] + " " + row["ID"]; launch != n.launch {
		n.launch, n.given = launch, map[metric]bool{}
	}
	if !value.known || name == "" || n.given[m] { // a setting in words, a rule's advice, or one that two sections have
		return
	}
	n.given[m] = true
	size := strings.NewReplacer("(", "", ")", "", ", ", "x")
	params := with(with(nil, "grid", size.Replace(string(row["Grid Size"]))), "block", size.Replace(string(row["Block Size"])))
	series := schema.Series{Benchmark: string(row["Kernel Name"]), Params: params.Params(), Backend: "cuda"}
	if row["CC"] != "" { // the file has no more of the device's name
		series.Device = "compute capability " + string(row["CC"])
	}
	round, isKnown := n.processes[row["Process ID"]]
	if !isKnown {
		round = len(n.processes)
		n.processes[row["Process ID"]] = round
	}
	if n.run.admit(line, series, name, unit) == nil {
		n.run.sample(series, m, value, 1, round)
	}
}

var nsightUnit = regexp.MustCompile(`^([KMGT]?)(byte|hz|cycle|inst)(?:/(\w+))?$`)

// nsightMetric puts a figure in its base unit, since ncu scales each to suit its size.
func nsightMetric(name, unit string) metric {
	m := metric{name, cmp.Or(unit, schema.Count), "", 1}
	switch parts := nsightUnit.FindStringSubmatch(unit); {
	case timeScale(unit) > 0 && oneOf(name, "Duration gpu__time_duration.sum gpu__time_duration.avg"):
		return wallTime(timeScale(unit))
	case timeScale(unit) > 0:
		return wallTime(timeScale(unit)).named(name)
	case unit == "%":
		m.unit, m.scale = vocab.Fraction, 0.01
	case parts != nil:
		m.unit, m.scale = strings.Replace(parts[2], "byte", schema.Bytes, 1), prefixScale(parts[1], false)
		if per := timeScale(parts[3]); per > 0 {
			m.unit, m.scale = m.unit+"/s", m.scale*seconds/per
		} else if parts[3] != "" {
			m.unit += "/" + parts[3]
		}
	}
	return m
}
