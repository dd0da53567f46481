package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/collect"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// recording is the flags that every form of collect has.
type recording struct {
	*output
	stamp    *collect.Options
	sampling *collect.Sampling
	report   string
}

func recordingFlags(cmd *cobra.Command, defaultBudget string) *recording {
	r := &recording{output: outputFlags(cmd), stamp: stampFlags(cmd), sampling: samplingFlags(cmd, defaultBudget)}
	cmd.Flags().StringVar(&r.report, "report", "", "afterwards, write the HTML report to this `file`")
	return r
}

// summary makes the table that sums up the run which a filter selects.
type summary func(*query.DB, query.Filter) (*table.Table, error)

// record stores a run of the work, then prints its summary and writes the report.
func (r *recording) record(work collect.Work, summarize summary) error {
	start, p := time.Now(), newProgress(r.cmd)
	o := storing(r.cmd, r.stamp)
	o.Progress = p.step
	recorded, err := collect.Run(r.cmd.Context(), work, o)
	p.clear()
	if err != nil {
		return err
	}
	return reading(r.cmd, func(db *query.DB) error {
		t, err := summarize(db, query.Filter{Runs: []string{strconv.FormatInt(recorded.RunID, 10)}})
		if err != nil {
			return err
		}
		if _, err := r.print(t); err != nil {
			return err
		}
		say(r.cmd, fmt.Sprintf("Stored run %d in %s (%s).", recorded.RunID, o.DB, time.Since(start).Round(100*time.Millisecond)))
		if r.report != "" {
			if err := writeReport(r.cmd, query.Filter{}, r.report); err != nil {
				return err
			}
		}
		return recorded.Broken
	})
}

// winners sums a run up as what was fastest, and what could not be measured.
func (r *recording) winners(db *query.DB, f query.Filter) (*table.Table, error) {
	t := present.Fastest(seq.From(db.Fastest(r.cmd.Context(), f, query.FastestOptions{})))
	for row, err := range db.Stats(r.cmd.Context(), f, query.StatsOptions{}) {
		if err != nil {
			return nil, err
		}
		present.NoteUnmeasured(t, row)
		if row.Status == schema.OK && row.Note != "" {
			t.Note(row.ProblemName() + ": " + row.Note)
		}
	}
	return t, nil
}
