package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/benchdb/benchdb/collect/internal/count"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Plan says what to measure, how, and for how long.
type Plan struct {
	Method Method
	// Counter is for the method [Count].
	Counter count.Counter
	// Budget, if 0, follows from the benchmarks.
	Budget time.Duration
	// LeastTurns and MostTurns, if not 0, bound each benchmark's.
	LeastTurns, MostTurns int

	// Wanted narrows what is judged of a command that reports its own results.
	Wanted harness.Selection
	// Metrics, if any, are judged in place of the method's own.
	Metrics    []string
	Thresholds []query.Threshold
	// LayoutEffect is the change that is put down to layout, where that could not be varied.
	LayoutEffect float64
	Explain      bool

	Progress func(status string)
	Warn     func(warning string)
}

// Validate reports a plan that cannot be carried out on this machine.
func (p Plan) Validate() error {
	switch {
	case p.Budget < 0:
		return misuse.Errorf("the budget must be a positive time, such as 60s")
	case !(p.LayoutEffect >= 0):
		return misuse.Errorf("the layout effect must be a fraction from 0 up")
	case p.Method == Duet && canPin() != nil:
		return fmt.Errorf("the method duet cannot be used: %w", canPin())
	}
	return errors.Join(seq.Map(p.Thresholds, query.Threshold.Validate)...)
}

func (p Plan) warn(warning string) {
	if warning != "" {
		p.Warn(warning)
	}
}

// Side is one side's benchmarks, and the run that their results go into.
type Side struct {
	Name string
	schema.Record
	Benchmarks []harness.Benchmark
}

// session is one comparison under way.
type session struct {
	Plan
	sides   [2]*Side
	trials  []*trial
	trialOf map[schema.Series]*trial // of each row
	linker  linker

	start, reported time.Time
	longestTurn     time.Duration
}

// Compare measures and judges the sides. It leaves their results in them, even if it fails or ctx ends.
func (p Plan) Compare(ctx context.Context, base, next *Side) (*query.Comparison, error) {
	s := &session{Plan: p, sides: [2]*Side{base, next}, trials: match(base.Benchmarks, next.Benchmarks), start: time.Now()}
	c, err := s.measure(ctx)
	for side := range s.sides {
		s.sides[side].Results = slices.Concat(seq.Map(s.trials, func(t *trial) []schema.Result { return t.results(side) })...)
	}
	if err != nil {
		return nil, err
	}
	base.Status, next.Status = schema.Complete, schema.Complete
	c.Rows = append(c.Rows, s.unjudged()...)
	c.Warnings = append(c.Warnings, s.baseFailures()...)
	if p.Explain {
		s.explain(ctx, c)
	}
	return c, ctx.Err()
}

// measure looks at the verdicts each time that the open trials have had a turn each, on average.
func (s *session) measure(ctx context.Context) (*query.Comparison, error) {
	for {
		c, err := s.judge()
		if err != nil || s.nextTrial() == nil {
			return c, err
		}
		for range seq.Keep(s.trials, (*trial).isOpen) {
			if t := s.nextTrial(); t != nil {
				if err := s.visit(ctx, t); err != nil {
					return nil, err
				}
			}
		}
	}
}

// nextTrial returns the open trial that has had the least time, or nil if there is none or no time for it.
func (s *session) nextTrial() *trial {
	open := seq.Keep(s.trials, (*trial).isOpen)
	if len(open) == 0 {
		return nil
	}
	t := slices.MinFunc(open, func(a, b *trial) int { return cmp.Compare(a.spent, b.spent) })
	// A count takes a few turns and no more, so a budget that cut it short would save little and lose all.
	isOwed := s.LeastTurns > 0 && s.LeastTurns == s.MostTurns || s.Method == Count && t.method == "" || t == s.trials[0] && t.method == ""
	if turn := t.spent / time.Duration(t.turns+1); !isOwed && time.Since(s.start)+turn > s.budget() {
		return nil
	}
	return t
}

// visit gives a trial a turn. Its first visit probes it, and takes enough turns to show some noise.
func (s *session) visit(ctx context.Context, t *trial) error {
	s.report(t)
	turns := t.turns + 1
	if t.method == "" {
		start := time.Now()
		if err := t.probe(ctx, s.Plan); err != nil {
			return err
		}
		t.spent += time.Since(start)
		if turns = 2; t.method == Count {
			turns = Count.leastTurns()
		}
	}
	for t.turns < turns && !t.ended {
		if s.wantsLayout(t) {
			s.linker.link(ctx, t, s.Plan)
		}
		start := time.Now()
		if err := t.takeTurn(ctx, s.Plan); err != nil {
			return err
		}
		t.spent += time.Since(start)
		s.longestTurn = max(s.longestTurn, time.Since(start))
	}
	return nil
}

// The parts of a budget that was not given.
const (
	budgetPerBenchmark = 4 * time.Second // settles most on a busy machine
	budgetTurns        = 16              // of the slowest benchmark
	// LeastBudget is what a few quick benchmarks get.
	LeastBudget = time.Minute
	mostBudget  = 15 * time.Minute
)

func (s *session) budget() time.Duration {
	needed := max(budgetPerBenchmark*time.Duration(len(s.trials))+s.linker.spent, budgetTurns*s.longestTurn)
	return cmp.Or(s.Budget, min(max(needed, LeastBudget), mostBudget))
}

// report says what is left, some twenty times in a whole budget.
func (s *session) report(next *trial) {
	const reports = 20
	if time.Since(s.reported) < max(time.Second, s.budget()/reports) {
		return
	}
	s.reported = time.Now()
	left := max(0, s.budget()-time.Since(s.start)).Round(time.Second)
	s.Progress(fmt.Sprintf("%d of %d benchmarks left to settle, and %s of the budget; now %s",
		len(seq.Keep(s.trials, (*trial).isOpen)), len(s.trials), left, next.series().ProblemName()))
}
