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
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/query/internal/verdict"
	"github.com/benchdb/benchdb/schema"
)

// Row is one series of a comparison.
type Row struct {
	*schema.Series
	Rule
	// BaseRun and NewRun are the newest that count on each side, or nil.
	BaseRun, NewRun *schema.Run
	// BaseValue and NewValue are NaN, and their replicates 0, on a side that did not measure it.
	BaseValue, NewValue           float64
	BaseReplicates, NewReplicates int
	// Restates, if not empty, is the metric of the same benchmark that it says no more than.
	Restates string
	// NewlyFailed says that it fails now, and did not before.
	NewlyFailed bool
	verdict.Outcome

	sides struct{ base, next served }
}

// Rule says how one series is judged.
type Rule struct {
	MinEffect float64
	Better    schema.Better
	Statistic stats.Statistic
	// Exact, if not nil, outranks what its source said.
	Exact *bool
}

// Rules gives a series' rule, given the better direction that it was stored with.
type Rules func(s *schema.Series, stored schema.Better) Rule

func (rules Rules) statisticOf(s *read.Series) stats.Statistic {
	return rules(&s.Series, schema.Lower).Statistic
}

// Options say how to judge.
type Options struct {
	Rules Rules
	// Noiseless says that no series varies between runs, unless its history shows otherwise.
	Noiseless bool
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
			read, err := part.read(ctx, base, next, history, o.Rules)
			if err != nil {
				return err
			}
			return part.weigh(matching.pairs(read.base, read.next), read.histories, base.lacks, o)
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
		base.doubts = append(base.doubts, part.baseDoubts...)
		next.doubts = append(next.doubts, part.nextDoubts...)
	}
	for i, outcome := range verdict.Judge(evidence, o.Options) {
		judged[i].setOutcome(outcome)
	}
	for _, part := range parts {
		markNewErrors(part.rows)
		markBrokenSLO(part.judged)
		markUnequalWork(part.judged)
		markRestated(part.judged)
	}
	slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(b.size(), a.size()) })
	return rows, nil
}

// weigh gives the part a row for each pair, and the evidence on those that both sides measured.
func (part *part) weigh(pairs []pair, histories map[int64][]float64, baseLacks map[string]bool, o Options) error {
	var cases []verdict.Case
	bytesMoved := allocBytesMoved(pairs)
	for _, p := range pairs {
		row := newRow(p, o.Rules)
		switch {
		case p.failure != nil:
			row.Verdict = verdict.Failed
			row.Note = p.failure.note
			row.NewlyFailed = p.base == nil || !p.base.status.Broken()
		case p.base.ok() && p.next.ok() && p.isOneRun():
			row.Verdict, row.Note = verdict.Inconclusive, "both sides are the same run"
			row.BaseReplicates = 0 // it has none of its own
		case p.base.ok() && p.next.ok():
			c, err := newCase(p, row, o.Paired)
			if err != nil {
				return err
			}
			c.History = histories[p.base.ID]
			c.Declared = c.Declared || o.Noiseless && len(c.History) < verdict.MinHistory
			c.Truncated = !c.Declared && mayBeTruncation(p, bytesMoved)
			cases = append(cases, c)
			row.sides.base, row.sides.next = p.base.served, p.next.served
			part.judged = append(part.judged, row)
		case p.base != nil && p.next != nil && (p.base.lacksStatistic || p.next.lacksStatistic):
			row.Verdict, row.Note = verdict.Inconclusive, cmp.Or(p.next.note, p.base.note)
		case p.next.ok() && baseLacks[p.next.Machine]:
			row.Verdict, row.Note = verdict.Inconclusive, "the base has no run on "+p.next.Machine
		case p.next.ok() && p.baseFailure != nil:
			row.Verdict = verdict.Added
			row.Note = strings.TrimSuffix(fmt.Sprintf("%s in the base: %s", p.baseFailure.status, p.baseFailure.note), ": ")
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

func newRow(p pair, rules Rules) *Row {
	m := cmp.Or(p.next, p.base)
	row := &Row{Series: &m.Series.Series, BaseValue: math.NaN(), NewValue: math.NaN()}
	row.Rule = rules(row.Series, m.better)
	row.Change = stats.Bare(math.NaN())
	row.SuiteChange = math.NaN()
	row.Detectable = math.NaN()
	if p.base.ok() {
		row.BaseRun, row.BaseValue, row.BaseReplicates = p.base.run, p.base.Value, len(p.base.Replicates)
	}
	if p.next.ok() {
		row.NewRun, row.NewValue, row.NewReplicates = p.next.run, p.next.Value, len(p.next.Replicates)
	}
	return row
}

// setOutcome also makes the row's figures agree. The pairs' ratio is far surer than the ratio of two medians, which it may contradict.
func (r *Row) setOutcome(outcome verdict.Outcome) {
	r.Outcome = outcome
	if outcome.Basis == verdict.Pairs && schema.Finite(outcome.Change.Value) {
		r.NewValue = r.BaseValue + outcome.Change.Value*math.Abs(r.BaseValue)
	}
}

func newCase(p pair, row *Row, paired bool) (verdict.Case, error) {
	c := verdict.Case{
		Base:      p.base.Side,
		New:       p.next.Side,
		Better:    row.Better,
		Statistic: row.Statistic,
		MinEffect: row.MinEffect,
		Suite:     strings.Join([]string{row.Machine, row.Metric, row.Unit}, "\x00"),
		Countable: countable(p.base, p.next),
		Faults:    row.Metric == vocab.ErrorRate,
		Declared:  p.base.exact || p.next.exact,
	}
	if row.Exact != nil {
		c.Declared, c.Countable = *row.Exact, *row.Exact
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
