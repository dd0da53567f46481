package formats

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
)

// Records yields runs with their results, oldest first.
type Records = seq.Stream[schema.Record]

// Writers returns the formats that write raw samples to one file, by name.
func Writers() map[string]func(io.Writer, Records) error {
	return map[string]func(io.Writer, Records) error{"go": writeGo, "csv": writeCSV, "json": writeNative}
}

// writeCSV writes a row for each raw sample.
func writeCSV(w io.Writer, records Records) error {
	t := &table.Table{}
	for key := range strings.FieldsSeq("run_uid timestamp commit machine benchmark params impl threads backend device metric unit round seq value iterations flags") {
		t.Headers = append(t.Headers, table.Header{Key: key})
	}
	t.Rows = func(yield func([]table.Cell) error) error {
		return records(func(run schema.Record) error {
			for _, r := range run.Results {
				head := []table.Cell{
					table.Text(run.UID), table.Text(schema.FormatTime(run.StartedAt)), table.Text(run.Commit), table.Text(r.Machine),
					table.Text(r.Benchmark), table.Text(r.Params), table.Text(r.Impl), table.Positive(r.Threads), table.Text(r.Backend),
					table.Text(r.Device), table.Text(r.Metric), table.Text(r.Unit),
				}
				for seq, s := range r.Samples {
					row := append(head, table.Int(int(s.Round)), table.Int(seq), table.Number(s.Value, ""), table.Positive(s.Iterations), table.Text(s.Flags.String())) //nolint:gocritic // head is reused
					if err := yield(row); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return t.Write(w, table.CSV, 0)
}

// writeGo writes the raw samples of what is ok in Go's benchmark format, a round
// at a time. Each line of configuration would split benchstat's tables, so it
// writes only the machine and the package.
func writeGo(w io.Writer, records Records) error {
	machine := ""
	return records(func(run schema.Record) error {
		var rounds []*strings.Builder
		var pkgs []string // in force in each round
		for _, r := range run.Results {
			if r.Status != schema.OK {
				continue
			}
			name, pkg := goName(r.Series)
			unit, scale := goUnit(r)
			place := map[int32]int{}
			for _, s := range r.Samples {
				i, seen := place[s.Round]
				if !seen {
					i, place[s.Round] = len(place), len(place)
				}
				if i == len(rounds) {
					rounds, pkgs = append(rounds, &strings.Builder{}), append(pkgs, "\x00")
				}
				if pkgs[i] != pkg {
					pkgs[i] = pkg
					rounds[i].WriteString(strings.TrimSpace("pkg: "+pkg) + "\n")
				}
				fmt.Fprintf(rounds[i], "%s\t%d\t%s %s\n", name, max(s.Iterations, 1), strconv.FormatFloat(s.Value/scale, 'f', -1, 64), unit)
			}
		}
		var out strings.Builder
		if machine != run.Machine && len(rounds) > 0 {
			machine = run.Machine
			out.WriteString("machine: " + table.Printable(run.Machine) + "\n")
		}
		for _, round := range rounds {
			out.WriteString(round.String() + "PASS\n")
		}
		_, err := io.WriteString(w, out.String())
		return err
	})
}
