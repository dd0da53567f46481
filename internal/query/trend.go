package query

import (
	"context"
	"math"
	"slices"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
)

// Trend is one series by commit.
type Trend struct {
	*Series
	Better schema.Better
	Steps  []TrendStep
}

// TrendStep is one commit, or one run that has none. Its Value is the median of
// its runs' values, and its Run the newest of them.
type TrendStep struct {
	Point
	Runs    int
	Speedup float64 // NaN without a baseline
}

// ByCommit joins the points of each commit.
func (h History) ByCommit() Trend {
	type key struct {
		commit string
		run    *schema.Run
	}
	t := Trend{Series: h.Series, Better: h.Better}
	for _, points := range runsOf(h.Points, func(p Point) key {
		if p.Run.Commit == "" {
			return key{run: p.Run}
		}
		return key{commit: p.Run.Commit}
	}) {
		if clean := slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return isDirty(p.Run) }); len(clean) > 0 {
			points = clean // an uncommitted edit is not that commit
		}
		step := TrendStep{Point: points[len(points)-1], Runs: len(points), Speedup: math.NaN()}
		step.Value = stats.Median(History{Points: points}.Values())
		for _, p := range points {
			step.Low, step.High = min(step.Low, p.Low), max(step.High, p.High)
		}
		t.Steps = append(t.Steps, step)
	}
	return t
}

// Trends joins the histories of one problem by commit. With a baseline, each
// step is measured against the baseline's at the same commit, or in the same run.
func Trends(problem []History, b *Baseline) []Trend {
	type moment struct {
		commit string
		run    int64
	}
	momentOf := func(s TrendStep) moment {
		if s.Run.Commit == "" {
			return moment{run: s.Run.ID}
		}
		return moment{commit: s.Run.Commit}
	}
	trends, rivals, stepOf := make([]Trend, len(problem)), map[moment][]*Result{}, map[*Result]*TrendStep{}
	for i, h := range problem {
		trends[i] = h.ByCommit()
		if b == nil || len(problem) == 1 || h.Better == "" {
			continue
		}
		for j, s := range trends[i].Steps {
			r := &Result{Series: h.Series, Better: h.Better, Summary: schema.Summary{P50: s.Value}, Estimate: stats.Bare(s.Value)}
			rivals[momentOf(s)], stepOf[r] = append(rivals[momentOf(s)], r), &trends[i].Steps[j]
		}
	}
	for _, field := range rivals {
		for _, r := range field {
			if base := b.against(r, field); base != nil {
				stepOf[r].Speedup = advantage(r, base).Value
			}
		}
	}
	return trends
}

// HasSpeedup reports whether any step was measured against a baseline.
func (t Trend) HasSpeedup() bool {
	for _, s := range t.Steps {
		if !math.IsNaN(s.Speedup) {
			return true
		}
	}
	return false
}

// Trend yields each series' trend. With a baseline, it yields only those that have one.
func (db DB) Trend(ctx context.Context, f Filter, b *Baseline, yield func(Trend) error) error {
	var wanted map[int64]bool
	if b != nil {
		var err error
		if f, wanted, err = db.withRivals(ctx, f); err != nil {
			return err
		}
	}
	return EachProblemHistory(ctx, db, f, func(problem []History) []Trend { return Trends(problem, b) }, func(trends []Trend) error {
		for _, t := range trends {
			if len(t.Steps) > 0 && (b == nil || wanted[t.ID] && t.HasSpeedup()) {
				if err := yield(t); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
