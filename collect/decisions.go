package collect

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/benchdb/benchdb/collect/internal/gate"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/seq"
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
	noBase := query.Side{Records: []schema.Record{}}
	checked, err := with.Compare(ctx, noBase, query.Side{Name: c.New, Records: []schema.Record{next}}, f, query.CompareOptions{})
	if err != nil {
		return err
	}
	c.Breaches = checked.Breaches
	c.Warnings = append(c.Warnings, checked.Warnings...)
	return nil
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
			const warning = "the accepted commit %s does not build, so a later regression would pass with it"
			c.Warnings = append(c.Warnings, fmt.Sprintf(warning, vocab.ShortCommit(hash)))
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
		return filepath.Base(path) != filepath.Base(w.plan.Decisions.File) && !w.isDatabase(path)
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
	narrowed := &build{name: next.name, git: next.git, benchmarks: narrow.wantedOf(next)}
	compared, err := narrow.compare(ctx, narrow.plan, vocab.SourceGate, base, narrowed)
	if err != nil {
		return nil, err
	}
	return compared.Comparison, nil
}
