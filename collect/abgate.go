package collect

import (
	"cmp"
	"context"

	"github.com/benchdb/benchdb/collect/internal/gate"
	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/vocab"
)

// runAsGate compares the sides one benchmark at a time.
func (a AB) runAsGate(ctx context.Context, o Options) (*Compared, error) {
	g := Gate{
		Method: a.Method, Budget: a.Budget, Timeout: a.Timeout,
		Benchmarks: a.Benchmarks, Metrics: a.Metrics, Thresholds: a.Thresholds, Decisions: a.Decisions,
	}
	var projects []harness.Project
	for _, name := range []string{a.Base, a.New} {
		project, err := a.project(cmp.Or(a.Command, name))
		if err != nil {
			return nil, err
		}
		projects = append(projects, project)
	}
	g.Project.LayoutEffect = cmp.Or(a.LayoutEffect, new(a.defaultLayoutEffect(projects[0], projects[1])))
	w, err := newWorkshop(ctx, g, projects[0], o)
	if err != nil {
		return nil, err
	}
	w.plan.MostTurns = a.MaxSamples
	if a.Samples != nil {
		w.plan.LeastTurns, w.plan.MostTurns = *a.Samples, *a.Samples
	}
	var builds []*build
	for i, name := range []string{a.Base, a.New} {
		b, err := a.newBuild(ctx, w, name)
		if err != nil {
			return nil, err
		}
		defer b.close()
		if err := w.compile(ctx, b, projects[i]); err != nil {
			return nil, err
		}
		builds = append(builds, b)
	}
	if len(builds[0].benchmarks)+len(builds[1].benchmarks) == 0 {
		return nil, g.noBenchmarks(a.New)
	}
	return w.compare(ctx, w.plan, vocab.SourceAB, builds[0], builds[1])
}

func (a AB) project(text string) (harness.Project, error) {
	argv, err := Commands{Shell: a.Shell}.argv(text)
	line := harness.Line{Text: text, Argv: argv}
	if a.Shell {
		line = harness.ShellLine(text, harness.TakesFlags(a.Harness))
	}
	project := harness.Project{Build: a.Setup, Commands: []harness.Line{line}, Harness: a.Harness}
	if a.Time {
		project.Harness = harness.None
	}
	return project, cmp.Or(err, project.Validate())
}

func (a AB) defaultLayoutEffect(base, next harness.Project) float64 {
	oneProgram := a.Command == "" && !a.Shell && base.Commands[0].Argv[0] == next.Commands[0].Argv[0]
	if oneProgram || !harness.TakesFlags(a.Harness) {
		return 0
	}
	return gate.DefaultLayoutEffect
}

func (a AB) newBuild(ctx context.Context, w *workshop, name string) (*build, error) {
	if a.Command != "" {
		return w.checkOut(ctx, name, name)
	}
	b, err := w.newBuild(name)
	if err == nil {
		b.git = w.newRun(ctx, vocab.SourceAB, w.here).Git
	}
	return b, err
}
