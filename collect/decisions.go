package collect

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/benchdb/benchdb/collect/internal/gate"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// checkLimits adds to c the limits that its new side does not keep. They hold for all that was measured, judged or not.
func checkLimits(ctx context.Context, c *query.Comparison, next schema.Record, d query.Decisions, f query.Filter) error {
	if len(d.Limits) == 0 {
		return nil
	}
	next.Results, _ = gate.Plan{Decisions: d}.Renames().InRun(next.Results)
	with := query.Options{Decisions: query.Decisions{Limits: d.Limits}}
	nothing, side := query.Side{Records: []schema.Record{}}, query.Side{Name: c.New, Records: []schema.Record{next}}
	checked, err := with.Compare(ctx, nothing, side, f, query.CompareOptions{})
	if err == nil {
		c.Breaches, c.Warnings = checked.Breaches, append(c.Warnings, checked.Warnings...)
	}
	return err
}

// holdToAccepted measures the working tree against each commit whose regression was accepted, so that no second one passes with it.
func (w *workshop) holdToAccepted(ctx context.Context, c *query.Comparison, next *build) error {
	var accepted []*query.CompareRow
	for i := range c.Rows {
		if c.Rows[i].IsAccepted() {
			accepted = append(accepted, &c.Rows[i])
		}
	}
	for _, rows := range seq.GroupBy(accepted, func(r *query.CompareRow) string { return r.Accept.Commit }) {
		hash := w.repo().Resolve(ctx, rows[0].Accept.Commit)
		if hash == "" || !w.hasChangedSince(ctx, hash) {
			continue
		}
		since, err := w.compareSince(ctx, hash, next, seq.Map(rows, func(r *query.CompareRow) string { return r.Benchmark }))
		switch {
		case isBuildError(err):
			c.Warnings = append(c.Warnings, fmt.Sprintf("the accepted commit %s does not build, so a later regression would pass with it", vocab.ShortCommit(hash)))
		case err != nil:
			return err
		default:
			for _, r := range rows {
				r.Revoke(since, vocab.ShortCommit(hash))
			}
		}
	}
	return nil
}

// hasChangedSince reports whether the working tree differs from a commit in more than benchdb's own files.
func (w *workshop) hasChangedSince(ctx context.Context, hash string) bool {
	paths, err := w.repo().Changed(ctx, hash)
	return err != nil || slices.ContainsFunc(paths, func(path string) bool {
		return filepath.Base(path) != filepath.Base(w.plan.Decisions.File) && !store.IsPartOf(path, cmp.Or(w.DB, store.DefaultPath()))
	})
}

// compareSince is a gate of some benchmarks against a commit.
func (w *workshop) compareSince(ctx context.Context, hash string, next *build, benchmarks []string) (*query.Comparison, error) {
	narrow := *w
	narrow.plan.Wanted = harness.Select(benchmarks).Across(w.plan.Renames())
	narrow.plan.Decisions = query.Decisions{Renames: w.plan.Decisions.Renames}
	narrow.plan.Explain = false
	base, err := narrow.buildCommit(ctx, hash)
	if err != nil {
		return nil, err
	}
	defer base.close()
	wanted := seq.Prefer(next.benchmarks, func(b harness.Benchmark) bool { return narrow.plan.Wanted.Has(b.Series()) })
	compared, err := narrow.compare(ctx, narrow.plan, vocab.SourceGate, base, &build{name: next.name, git: next.git, benchmarks: wanted})
	if err != nil {
		return nil, err
	}
	return compared.Comparison, nil
}
