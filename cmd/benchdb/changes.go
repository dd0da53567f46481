package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
)

func newChanges() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "changes",
		Short: "Find where each series' history stepped or drifted",
		Long: `Find where each series' history stepped or drifted, on the default branch unless --branch names another.

What most of a machine's series share is one row of the kind suite. --since selects the changes; the whole history is still searched.`,
		Example: `  benchdb changes --metric time
  benchdb changes --since 7d --fail-on regression`,
		Args: cobra.NoArgs,
	}
	q, loadThresholds := questionFlags(cmd), thresholdFlags(cmd, query.DefaultChangeMinEffect)
	var failOn []query.Verdict
	failOnFlag(cmd, &failOn, "regression", string(query.Suite), unconfirmed, string(query.Inconclusive))
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		thresholds, err := loadThresholds()
		if err != nil {
			return err
		}
		failing, searched := 0, true
		var breaches []query.Breach
		err = q.answer("no series shifted by more than its noise and the minimum effect", func(db *query.DB) (_ *table.Table, err error) {
			if breaches, err = db.Breaches(cmd.Context(), *q.filter); err != nil {
				return nil, err
			}
			if failOn != nil {
				searched, err = hasHistory(cmd.Context(), db, *q.filter, thresholds)
			}
			rows := db.Changes(cmd.Context(), *q.filter, query.ChangesOptions{Thresholds: thresholds})
			return present.Changes(seq.Expand(seq.From(rows), func(r query.ChangeRow) []query.ChangeRow {
				if slices.ContainsFunc(failOn, func(outcome query.Verdict) bool { return fails(r, outcome) }) {
					failing++
				}
				return []query.ChangeRow{r}
			}), q.style), err
		})
		warn(cmd, seq.Map(breaches, present.Breach)...)
		switch {
		case err == nil && len(breaches) > 0 && failsOnRegression(failOn):
			return gateError{fmt.Errorf("the gate tripped: %s does not keep its limit", breaches[0].Name())}
		case err == nil && failing > 0:
			return gateError{fmt.Errorf("the gate tripped: %s for the worse", present.Count(failing, "change"))}
		case err == nil && !searched:
			return gateError{errors.New("the gate tripped: nothing was searched, since no selected series has two runs with that statistic")}
		}
		return err
	}
	return cmd
}

// hasHistory reports whether some series could show a change at a run that f selects.
func hasHistory(ctx context.Context, db *query.DB, f query.Filter, thresholds []query.Threshold) (bool, error) {
	since := f.Since
	f.Since = time.Time{}
	for trend, err := range db.Trend(ctx, f, query.TrendOptions{Thresholds: thresholds}) {
		if err != nil {
			return false, err
		}
		isRecent := func(p query.TrendPoint) bool { return !p.Run.StartedAt.Before(since) }
		if (len(trend.Points) > 1 || trend.Points[0].Runs > 1) && slices.ContainsFunc(trend.Points, isRecent) {
			return true, nil
		}
	}
	return false, nil
}

const unconfirmed = "unconfirmed"

// fails reports whether a change is for the worse, still stands, was not accepted, and is one of an outcome's.
func fails(r query.ChangeRow, outcome query.Verdict) bool {
	if !r.IsWorse() || r.Recovered != nil || r.Accept != nil || r.Restates != "" {
		return false
	}
	switch outcome {
	case query.Verdict(query.Suite):
		return r.Kind == query.Suite && !r.Unconfirmed
	case unconfirmed:
		return r.Unconfirmed
	case query.Inconclusive:
		return r.Verdict == query.Inconclusive
	}
	return r.Verdict == query.Regressed
}
