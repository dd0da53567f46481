package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/benchdb/benchdb/collect/internal/count"
	"github.com/benchdb/benchdb/collect/internal/gate"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/collect/internal/host"
	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/scratch"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// workshop builds and measures the sides of a gate, a bisection or a backfill.
type workshop struct {
	Options
	project harness.Project
	plan    gate.Plan
	timeout time.Duration
	here    host.Host
}

func newWorkshop(ctx context.Context, g Gate, project harness.Project, o Options) (*workshop, error) {
	method, err := gate.ParseMethod(g.Method)
	if err != nil {
		return nil, err
	}
	if method == gate.Auto && slices.Contains(g.Metrics, vocab.Instructions) {
		method = gate.Count
	}
	w := &workshop{Options: o, project: project, here: host.This(ctx)}
	w.Warn = seq.Once(func(warning string) { o.warn(warning) }) // what holds for all sides and commits is said once
	w.timeout = cmp.Or(g.Timeout, sampler.DefaultTimeout)
	w.plan = gate.Plan{
		Method: method, Budget: g.Budget,
		Metrics: g.Metrics, Thresholds: g.Thresholds, Decisions: g.Decisions, Repository: o.Repository,
		LayoutEffect: g.Project.layoutEffect(), Explain: g.Explain,
		Progress: w.say, Warn: w.Warn,
	}
	w.plan.Wanted = harness.Select(g.Benchmarks).Across(w.plan.Renames())
	if w.timeout < 0 {
		return nil, misuse.Errorf("the timeout must be a positive time, such as 5m")
	}
	if err := w.plan.Validate(); err != nil {
		return nil, err
	}
	if method == gate.Count {
		if w.plan.Counter, err = project.Counter(); err != nil {
			return nil, fmt.Errorf("instructions cannot be counted: %w", err)
		}
		w.here.Env[count.EnvKey] = w.plan.Counter.Name
	}
	scratch.Sweep()
	return w, nil
}

func (w *workshop) say(status string) { w.progress(0, 0, status) }

// side returns b with a new run, of the given source.
func (w *workshop) side(b *build, source string) *gate.Side {
	run := schema.Run{
		StartedAt: time.Now(), Source: source, Status: schema.Interrupted,
		Machine: cmp.Or(w.Machine, w.here.Machine), Git: b.git,
		Env: maps.Clone(w.here.Env), Tags: schema.Labels{},
	}
	maps.Copy(run.Tags, w.Tags)
	return &gate.Side{Name: b.name, Record: schema.Record{Run: run}, Benchmarks: b.benchmarks}
}

// compare measures two builds against each other. It stores a run for each, even if ctx ends.
func (w *workshop) compare(ctx context.Context, plan gate.Plan, source string, baseBuild, nextBuild *build) (*Compared, error) {
	base, next := w.side(baseBuild, source), w.side(nextBuild, source)
	base.Tags[source], next.Tags[source] = "base", "new"
	var comparison *query.Comparison
	if err := w.writing(ctx, func(db *store.Store) (err error) {
		comparison, err = plan.Compare(ctx, base, next)
		if len(base.Results)+len(next.Results) == 0 {
			return err
		}
		return cmp.Or(storeRecords(ctx, db, &base.Record, &next.Record), err)
	}); err != nil {
		return nil, err
	}
	err := checkLimits(ctx, comparison, next.Record, plan.Decisions, query.Filter{Benchmarks: plan.Wanted.Globs()})
	return newCompared(comparison, &base.Record, &next.Record), err
}

var errNoBenchmarks = errors.New("no benchmarks")

// noBenchmarks is the error for a version that has none to measure.
func (g Gate) noBenchmarks(where string) error {
	if len(g.Benchmarks) > 0 {
		return fmt.Errorf("%s has %w that match %s", where, errNoBenchmarks, strings.Join(g.Benchmarks, " or "))
	}
	return fmt.Errorf("%s has %w in or below this folder", where, errNoBenchmarks)
}
