package present

import (
	"cmp"
	"fmt"

	"github.com/benchdb/benchdb/internal/importer"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/table"
)

// Imported says in a line what became of a file.
func Imported(o importer.Outcome, verb string) string {
	runs := Count(o.Added, "run")
	if len(o.RunIDs) == 1 {
		runs = fmt.Sprint("run ", o.RunIDs[0])
	}
	if o.Added+o.Results == 0 {
		if len(o.RunIDs) > 1 {
			runs = Count(len(o.RunIDs), "run")
		}
		return fmt.Sprintf("%s: already imported as %s; nothing was stored", o.Name(), runs)
	}
	line := fmt.Sprintf("%s (%s): %s %s, %s, %s", o.Name(), o.Format, verb, runs, Count(o.Results, "result"), Count(o.Samples, "sample"))
	if old := len(o.RunIDs) - o.Added; old > 0 {
		line += "; " + Count(old, "run") + " already imported"
	}
	return line
}

// Records lays out results that are not stored.
func Records(records []schema.Record) *table.Table {
	type row struct {
		run *schema.Run
		schema.Result
	}
	return table.Stream("", seriesColumns(func(r row) *query.Series { return &query.Series{Series: r.Series, ID: r.ID()} },
		folded("started_at", "started", func(r row) table.Cell { return table.Text(schema.FormatTime(r.run.StartedAt)).As(when(r.run).String()) }),
		folded("git_commit", "commit", func(r row) table.Cell { return table.Text(r.run.Commit).As(schema.ShortCommit(r.run.Commit)) }),
		folded("status", "status", func(r row) table.Cell { return table.Text(r.Status) }),
		both("n", "n", func(r row) table.Cell { return table.Int(len(r.Samples)) }),
		both("p50", "p50", func(r row) table.Cell {
			if r.Reported != nil {
				return table.Number(r.Reported.Typical(), r.Unit)
			}
			return table.Number(stats.Median(schema.Values(r.Samples)), r.Unit)
		}),
	), func(yield func(row) error) error {
		for _, record := range records {
			for _, r := range record.Results {
				r.Machine, r.Params = record.Machine, cmp.Or(r.Params, schema.NoParams)
				if err := yield(row{&record.Run, r}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
