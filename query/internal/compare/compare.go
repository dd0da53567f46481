// Package compare sets two sides against each other. It finds the runs that a name
// stands for, joins each series' results into one measurement, matches the sides'
// series, and leaves the judgement of each pair to package verdict.
package compare

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/verdict"
	"github.com/benchdb/benchdb/schema"
)

// Row is one series of a comparison.
type Row struct {
	*schema.Series
	Better schema.Better
	// BaseValue and NewValue are NaN, and their replicates 0, on a side that did not measure it.
	BaseValue, NewValue           float64
	BaseReplicates, NewReplicates int
	MinEffect                     float64
	// NewlyFailed says that it fails now, and did not before.
	NewlyFailed bool
	verdict.Outcome
}

// Thresholds gives a series' minimum effect and its better direction, given the one that it was stored with.
type Thresholds func(s *schema.Series, stored schema.Better) (minEffect float64, better schema.Better)

// Options say how to judge.
type Options struct {
	Thresholds Thresholds
	verdict.Options
}

// Sides judges next against base. The largest changes come first. History may be nil.
//
// It reads and weighs a machine at a time, so that a fleet's samples are never all in memory.
func Sides(ctx context.Context, base, next *Side, history *History, o Options) ([]*Row, error) {
	matching := newMatching(base, next)
	parts := split(base, next, matching)
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.SetLimit(runtime.GOMAXPROCS(0))
	for _, part := range parts {
		tasks.Go(func() error {
			read, err := part.read(ctx, base, next, history)
			if err != nil {
				return err
			}
			return part.weigh(matching.pairs(read.base, read.next), read.histories, o)
		})
	}
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	var rows, judged []*Row
	var evidence []verdict.Evidence
	for _, part := range parts {
		rows = append(rows, part.rows...)
		judged = append(judged, part.judged...)
		evidence = append(evidence, part.evidence...)
		base.doubted = append(base.doubted, part.baseDoubts...)
		next.doubted = append(next.doubted, part.nextDoubts...)
	}
	for i, outcome := range verdict.Judge(evidence, o.Options) {
		judged[i].Outcome = outcome
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(b.size(), a.size()) })
	return rows, nil
}

// weigh gives the part a row for each pair, and the evidence on those that both sides measured.
func (part *part) weigh(pairs []pair, histories map[int64][]float64, o Options) error {
	var cases []verdict.Case
	for _, p := range pairs {
		row := newRow(p, o.Thresholds)
		switch {
		case p.failure != nil:
			row.Verdict = verdict.Failed
			row.Note = p.failure.note
			row.NewlyFailed = p.base == nil || !p.base.status.Broken()
		case p.base.ok() && p.next.ok():
			c, err := newCase(p, row, o.Paired)
			if err != nil {
				return err
			}
			c.History = histories[p.base.ID]
			cases = append(cases, c)
			part.judged = append(part.judged, row)
		case p.next.ok():
			row.Verdict = verdict.Added
		case !p.base.ok():
			continue // measured on neither side
		case p.next != nil:
			row.Verdict = verdict.Removed
			row.Note = string(p.next.status) + ": " + p.next.note
		default:
			row.Verdict = verdict.Removed
		}
		part.rows = append(part.rows, row)
	}
	part.evidence = verdict.Weigh(cases, o.Options)
	return nil
}

func newRow(p pair, thresholds Thresholds) *Row {
	m := cmp.Or(p.next, p.base)
	row := &Row{Series: &m.Series.Series, BaseValue: math.NaN(), NewValue: math.NaN()}
	row.MinEffect, row.Better = thresholds(row.Series, m.better)
	row.Change = stats.Bare(math.NaN())
	row.SuiteChange = math.NaN()
	row.Detectable = math.NaN()
	if p.base.ok() {
		row.BaseValue, row.BaseReplicates = p.base.Median, len(p.base.Replicates)
	}
	if p.next.ok() {
		row.NewValue, row.NewReplicates = p.next.Median, len(p.next.Replicates)
	}
	return row
}

func newCase(p pair, row *Row, paired bool) (verdict.Case, error) {
	c := verdict.Case{
		Base:      p.base.Side,
		New:       p.next.Side,
		Better:    row.Better,
		MinEffect: row.MinEffect,
		Suite:     strings.Join([]string{row.Machine, row.Metric, row.Unit}, "\x00"),
		Countable: countable(p.base, p.next),
	}
	if !paired {
		return c, nil
	}
	c.Base.Replicates, c.New.Replicates = p.base.rounds, p.next.rounds
	if a, b := len(p.base.rounds), len(p.next.rounds); a != b {
		return c, fmt.Errorf("--paired needs as many rounds on each side, but %s has %d and %d", row.Name(), a, b)
	}
	return c, nil
}

// countable says whether equal samples are exact. A lone one is, only of allocations.
func countable(base, next *measured) bool {
	allocations := vocab.IsAllocation(base.Metric)
	timed := strings.Contains(base.Unit, schema.Nanoseconds) || strings.HasSuffix(base.Unit, "/s") || base.Unit == "unknown"
	return allocations || !timed && min(base.samples, next.samples) > 1
}

// size orders rows: failures, then changes by their ratio, then what came and went.
func (r *Row) size() float64 {
	switch {
	case r.Verdict == verdict.Failed:
		return math.Inf(1)
	case r.Verdict == verdict.Added || r.Verdict == verdict.Removed:
		return -1
	case !(r.Change.Value > -1): // from or to 0, which no ratio expresses
		return math.MaxFloat64
	}
	return math.Abs(math.Log1p(r.Change.Value))
}
