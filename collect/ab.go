package collect

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/benchdb/benchdb/collect/internal/ab"
	"github.com/benchdb/benchdb/collect/internal/gate"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/collect/internal/host"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/internal/scratch"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// AB is two benchmark commands to compare. Output that [Read] can read gives their
// results; otherwise the commands themselves are timed. Start from [DefaultAB].
type AB struct {
	// Base and New are the two command lines. With Command, they are instead the
	// two revisions of the repository that it is run at, in temporary checkouts.
	Base, New string
	Command   string
	// Setup is a shell line to run once for each side, such as a build.
	Setup string
	// Shell runs the commands in the system's shell.
	Shell bool
	// Time times the commands themselves, whatever they print.
	Time bool
	// Harness is as in a [Project], and Method as in a [Gate]. With a harness, or a method
	// other than pairs, the sides are measured as a gate's are: one benchmark at a time.
	Harness, Method string
	// LayoutEffect is as in a [Project]. By default it is 6% for a harness, unless both sides start the same file.
	LayoutEffect *float64

	// These count pairs. Samples, if not nil, fixes their number.
	Samples            *int
	MaxSamples, Warmup int
	// Budget is the time for all pairs, and Timeout that for one execution.
	Budget, Timeout time.Duration

	// Benchmarks and Metrics narrow what is judged, as in a [query.Filter]. All is stored.
	Benchmarks, Metrics []string
	Thresholds          []query.Threshold
	Decisions           query.Decisions
}

// DefaultAB returns the default limits, with no commands.
func DefaultAB() AB {
	return AB{MaxSamples: 128, Warmup: 1, Budget: 2 * time.Minute, Timeout: 30 * time.Minute}
}

// Compared is the two runs of an [AB] or a [Gate], and what they say.
type Compared struct {
	*query.Comparison
	BaseRun, NewRun Recorded
}

// RunAB runs the sides in turns until their comparison is settled, or the budget or
// the pairs run out. It stores a run for each, even if ctx ends.
func RunAB(ctx context.Context, a AB, o Options) (*Compared, error) {
	plan, err := a.plan(o)
	if err != nil {
		return nil, err
	}
	if a.Time && harness.TakesFlags(a.Harness) {
		return nil, misuse.Errorf("--time times whole commands, and --harness one benchmark at a time; give one of them")
	}
	inPairs := a.Method == "" || a.Method == string(gate.Pairs)
	if a.LayoutEffect != nil && a.Harness == "" && inPairs {
		return nil, misuse.Errorf("--layout-effect needs --harness, or a --method other than pairs")
	}
	if a.Harness != "" || !inPairs {
		return a.runAsGate(ctx, o)
	}
	here := host.This(ctx)
	base := a.newSide(ctx, "base", a.Base, here, o)
	next := a.newSide(ctx, "new", a.New, here, o)
	sides := []*ab.Side{base, next}
	scratch.Sweep()
	if a.Command != "" {
		for _, side := range sides {
			remove, err := o.moveToCheckout(ctx, &side.Job, side.Name)
			if err != nil {
				return nil, err
			}
			defer remove()
			side.Git = o.repo().Describe(ctx, side.Name)
		}
	}
	var scope proc.Scope
	defer scope.Close() // before the checkouts go, since its programs may write to them
	for _, side := range sides {
		side.Job.Scope = &scope
		if err := a.prepare(ctx, side); err != nil {
			return nil, err
		}
	}
	o.warn(here.Warnings()...)

	var comparison *query.Comparison
	if err := o.writing(ctx, func(db *store.Store) (runErr error) {
		if a.Command != "" && o.Machine == "" {
			base.JoinsHistory = keepsOwnName(ctx, db, here)
			next.JoinsHistory = base.JoinsHistory
		}
		comparison, runErr = plan.Run(ctx, base, next)
		return cmp.Or(storeRecords(ctx, db, &base.Record, &next.Record), runErr)
	}); err != nil {
		return nil, err
	}
	for i := range comparison.Rows {
		comparison.Rows[i].Method = string(gate.Pairs)
	}
	if unread := cmp.Or(next.UnreadWarning(), base.UnreadWarning()); unread != "" {
		comparison.Warnings = append(comparison.Warnings, unread+"; --time says that this is meant")
	}
	err = checkLimits(ctx, comparison, next.Record, a.Decisions, plan.Filter)
	return newCompared(comparison, &base.Record, &next.Record), err
}

func newCompared(c *query.Comparison, base, next *schema.Record) *Compared {
	return &Compared{
		Comparison: c,
		BaseRun:    Recorded{RunID: base.ID, Broken: brokenOf(base.Results)},
		NewRun:     Recorded{RunID: next.ID, Broken: brokenOf(next.Results)},
	}
}

func (a AB) plan(o Options) (ab.Plan, error) {
	plan := ab.Plan{
		MinPairs: min(gate.LeastPairs, a.MaxSamples), MaxPairs: a.MaxSamples, Warmup: a.Warmup,
		Budget: a.Budget, Timeout: a.Timeout, Progress: o.progress,
		Filter: query.Filter{Benchmarks: a.Benchmarks, Metrics: a.Metrics}, Thresholds: a.Thresholds,
	}
	plan.With = query.Options{Repository: o.Repository, Decisions: a.Decisions}
	plan.With.Decisions.Limits = nil // they are checked on all that is stored
	if a.Samples != nil {
		plan.MinPairs, plan.MaxPairs = *a.Samples, *a.Samples
	}
	switch {
	case a.Base == "" || a.New == "":
		return plan, misuse.Errorf("a command or a revision is empty")
	case plan.MaxPairs < 2 || plan.Warmup < 0 || plan.Budget <= 0 || plan.Timeout <= 0:
		return plan, misuse.Errorf("ab needs at least 2 pairs, and a positive budget and timeout")
	}
	return plan, errors.Join(append(seq.Map(a.Thresholds, query.Threshold.Validate), a.Decisions.Validate())...)
}

func (a AB) newSide(ctx context.Context, role, name string, here host.Host, o Options) *ab.Side {
	run := o.newRun(ctx, vocab.SourceAB, here)
	run.Tags["ab"] = role
	run.Env["command"] = cmp.Or(a.Command, name)
	return &ab.Side{Record: schema.Record{Run: run}, Command: harness.Command{Name: name, Timed: a.Time}}
}

func (a AB) prepare(ctx context.Context, side *ab.Side) (err error) {
	if side.Job.Argv, err = (Commands{Shell: a.Shell}).argv(cmp.Or(a.Command, side.Name)); err != nil {
		return err
	}
	return runStep(ctx, "setup", a.Setup, side.Job)
}
