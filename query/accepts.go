package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// accept marks the rows whose regression would be one that was meant.
func (j *judgement) accept(ctx context.Context, c *Comparison, next Side) error {
	if len(j.decisions.Accepts) == 0 {
		return nil
	}
	runs, err := j.runsAround(ctx, c)
	if err != nil {
		return err
	}
	for i := range j.decisions.Accepts {
		a := &j.decisions.Accepts[i]
		landmark := commits.FindLandmark(ctx, j.repo, a.Commit)
		reached := landmark.Reached(ctx, j.repo, runs)
		if next.Records != nil && landmark.IsIn(ctx, j.repo, "HEAD") { // a file that names no commit is of the working tree
			for k := range c.Rows {
				if run := c.Rows[k].NewRun; run != nil && run.Commit == "" {
					reached[run] = true
				}
			}
		}
		scope, matched := newScope(a.Benchmark, a.Metric, ""), false
		var covered []*CompareRow
		for k := range c.Rows {
			r := &c.Rows[k]
			if !scope.has(&r.Series) {
				continue
			}
			matched = true
			if !r.Judged() || r.Accept != nil {
				continue
			}
			baseLacksIt := !reached[r.BaseRun] && (r.BaseRun.Commit != "" || landmark.Is(r.NewRun))
			if baseLacksIt && reached[r.NewRun] {
				r.Accept, covered = a, append(covered, r)
			}
		}
		if !matched && j.filter.WholeRuns() {
			c.Warnings = append(c.Warnings, matchesNoSeries("accept", i, a.Benchmark, a.Metric))
		}
		if matched && len(covered) == 0 {
			c.Warnings = append(c.Warnings, j.whyUnused(ctx, i, landmark, c, reached)...)
		}
		if err := j.holdToAccepted(ctx, covered, landmark, runs, reached, next); err != nil {
			return err
		}
	}
	return nil
}

// runsAround returns the runs behind the rows, and those that are stored.
func (j *judgement) runsAround(ctx context.Context, c *Comparison) (runs []*schema.Run, err error) {
	if j.db != nil {
		if runs, err = j.db.read.BareRuns(ctx, read.RunFilter{}); err != nil {
			return nil, err
		}
	}
	seen := map[*schema.Run]bool{nil: true}
	for i := range c.Rows {
		for _, run := range []*schema.Run{c.Rows[i].BaseRun, c.Rows[i].NewRun} {
			if !seen[run] {
				seen[run], runs = true, append(runs, run)
			}
		}
	}
	return runs, nil
}

// whyUnused warns of an accept that could not be placed. One that is spent, or is for a later change, needs no word.
func (j *judgement) whyUnused(ctx context.Context, i int, landmark commits.Landmark, c *Comparison, reached map[*schema.Run]bool) []string {
	judged := slices.IndexFunc(c.Rows, CompareRow.Judged)
	if judged < 0 {
		return nil
	}
	base := c.Rows[judged].BaseRun
	if base.Commit == "" {
		return []string{fmt.Sprintf("accept %d is not applied, since %s names no commit and so may have that regression already", i+1, c.Base)}
	}
	for run, has := range reached {
		if has && (landmark.Hash == "" || run == base || run == c.Rows[judged].NewRun) {
			return nil
		}
	}
	if landmark.IsIn(ctx, j.repo, "HEAD") || landmark.Landing(ctx, j.repo, j.decisions.File).IsIn(ctx, j.repo, base.Commit) {
		return nil
	}
	return []string{fmt.Sprintf("accept %d matches no commit: %s is not in the history of %s; after a rebase, give the new hash",
		i+1, landmark.Name, c.New)}
}

// holdToAccepted takes the accept from rows that are slower than the first stored run which had its commit. That is another regression.
func (j *judgement) holdToAccepted(
	ctx context.Context, rows []*CompareRow, landmark commits.Landmark, runs []*schema.Run, reached map[*schema.Run]bool, next Side,
) error {
	rows = seq.Keep(rows, func(r *CompareRow) bool { return r.Verdict == Regressed })
	if j.db == nil {
		return nil
	}
	for _, ofRun := range seq.GroupBy(rows, func(r *CompareRow) *schema.Run { return r.NewRun }) {
		first := j.firstWith(ctx, landmark, seq.Keep(runs, func(run *schema.Run) bool { return reached[run] }), ofRun[0].NewRun)
		if len(first) == 0 {
			continue
		}
		ids := seq.Map(first, func(run *schema.Run) string { return strconv.FormatInt(run.ID, 10) })
		since, _, err := j.compare(ctx, Side{Name: "run:" + strings.Join(ids, ",")}, next)
		if err != nil {
			return err
		}
		for _, r := range ofRun {
			r.Revoke(since, vocab.ShortCommit(first[0].Commit))
		}
	}
	return nil
}

// firstWith returns, of the runs that have reached a landmark, those of the first commit on the way to the new run.
func (j *judgement) firstWith(ctx context.Context, landmark commits.Landmark, reached []*schema.Run, newRun *schema.Run) []*schema.Run {
	ancestors := j.repo.Distances(ctx, j.repo.Resolve(ctx, cmp.Or(newRun.Commit, "HEAD")))
	before := seq.Keep(reached, func(run *schema.Run) bool {
		_, isAncestor := ancestors[run.Commit]
		isNewSide := run.Commit == newRun.Commit && commits.ClaimOf(run) <= commits.ClaimOf(newRun)
		return run.ID != 0 && run.Machine == newRun.Machine && !isNewSide && (isAncestor || landmark.Is(run))
	})
	if len(before) == 0 {
		return nil
	}
	first := commits.InHistoryOrder(ctx, j.repo, before)[0].Commit
	return commits.ByClaim(seq.Keep(before, func(run *schema.Run) bool { return run.Commit == first }))[0]
}

// Revoke takes back r's accept if its problem has regressed again since then, in a comparison with the accepted commit as its base.
func (r *CompareRow) Revoke(since *Comparison, commit string) {
	alike := seq.Keep(since.Rows, func(other CompareRow) bool { return other.ProblemName() == r.ProblemName() && other.Impl == r.Impl })
	// A gate may choose another method each time, and with it another metric.
	for _, again := range seq.Prefer(alike, func(other CompareRow) bool { return other.Series == r.Series }) {
		if again.Verdict == Regressed {
			r.Accept = nil
			r.Note = fmt.Sprintf("its regression at %s was accepted, but it has moved by another %+.1f%% since", commit, 100*again.Change)
		}
	}
}
