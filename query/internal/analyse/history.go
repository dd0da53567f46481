package analyse

import (
	"math"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// History is a series' history as trends and changes see it: its points are the
// results that stand for their commits, and that have a value.
type History read.History

// NewHistory takes those points from all that are stored, and reuses their memory.
func NewHistory(stored read.History) History {
	h := History(stored)
	h.Points = stored.Points[:0]
	for revision := range seq.Neighbours(stored.Points, revisionOf) {
		for _, p := range commits.Standing(revision, func(p read.Point) *schema.Run { return p.Run }) {
			if !math.IsNaN(p.Value) {
				h.Points = append(h.Points, p)
			}
		}
	}
	return h
}

func revisionOf(p read.Point) commits.Revision { return commits.RevisionOf(p.Run) }

func values(points []read.Point) []float64 {
	return seq.Map(points, func(p read.Point) float64 { return p.Value })
}

// Step is one commit in a trend. It is the newest of that commit's points, but its
// Value is the median of theirs, and its Min and P90 are the extremes.
type Step struct {
	read.Point
	Runs    int
	Speedup float64 // NaN without a baseline
}

// Trend joins the points of each commit.
func (h History) Trend() []Step {
	var steps []Step
	for points := range seq.Neighbours(h.Points, revisionOf) {
		step := Step{Point: points[len(points)-1], Runs: len(points), Speedup: math.NaN()}
		step.Value = stats.Median(values(points))
		for _, p := range points {
			step.Min = min(step.Min, p.Min)
			step.P90 = max(step.P90, p.P90)
		}
		steps = append(steps, step)
	}
	return steps
}

// SetSpeedups measures each step of a problem's trends against the baseline's at the
// same commit, or in the same run. Trend i is that of history i.
func (b Baseline) SetSpeedups(problem []History, trends [][]Step) {
	if len(problem) == 1 {
		return
	}
	rivals := map[commits.Revision][]*Result{}
	stepOf := map[*Result]*Step{}
	for i, h := range problem {
		if h.Better == "" {
			continue
		}
		for j, step := range trends[i] {
			r := NewResult(&read.Result{Series: h.Series, Better: h.Better, Summary: schema.Summary{P50: step.Value}})
			revision := revisionOf(step.Point)
			rivals[revision] = append(rivals[revision], r)
			stepOf[r] = &trends[i][j]
		}
	}
	for _, results := range rivals {
		for _, r := range results {
			if base := b.Against(r, results); base != nil {
				stepOf[r].Speedup = Speedup(r, base).Value
			}
		}
	}
}
