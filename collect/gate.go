package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Gate says how a project is measured and judged, by [RunGate], [Bisect] and [Backfill].
// The zero one is for all the benchmarks of a Go module.
type Gate struct {
	Project Project
	// Method is "auto", "pairs", "duet" or "count"; by default auto.
	Method string
	// Budget is the time for one comparison, or for one commit of a backfill, once it is built. If 0, it follows from the benchmarks.
	Budget time.Duration
	// Timeout is the time for one run of one benchmark; by default 5 minutes.
	Timeout time.Duration

	// Benchmarks are globs. If there are any, only those that match are measured, with their sub-benchmarks.
	Benchmarks []string
	// Metrics, if any, are judged in place of the method's own.
	Metrics    []string
	Thresholds []query.Threshold
	// Decisions hold for [RunGate]. A bisection and a backfill follow only the renames.
	Decisions query.Decisions
	// Explain profiles each regression, and names the functions that gained.
	Explain bool
}

func (g Gate) workshop(ctx context.Context, o Options) (*workshop, error) {
	project, err := g.Project.parse()
	if err != nil {
		return nil, err
	}
	return newWorkshop(ctx, g, project, o)
}

// RunGate compares the working tree of o's repository, edits included, with its merge base with
// a revision; by default with the default branch. It stores a run for each, even if ctx ends.
func RunGate(ctx context.Context, revision string, g Gate, o Options) (*Compared, error) {
	w, err := g.workshop(ctx, o)
	if err != nil {
		return nil, err
	}
	forkPoint, err := o.repo().ForkPoint(ctx, revision)
	if err != nil {
		return nil, err
	}
	next, err := w.checkOutWorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	defer next.close()
	base, err := w.checkOut(ctx, "the base "+vocab.ShortCommit(forkPoint), forkPoint)
	if err != nil {
		return nil, w.blameBase(ctx, forkPoint, err)
	}
	defer base.close()
	sameCode := !next.git.IsDirty() && o.repo().Resolve(ctx, "HEAD^{commit}") == forkPoint
	// The work in hand is the likelier not to build.
	if err := w.compile(ctx, next, w.project); err != nil {
		return nil, err
	}
	if err := w.compile(ctx, base, w.project); err != nil {
		return nil, w.blameBase(ctx, forkPoint, err)
	}
	if len(base.benchmarks)+len(next.benchmarks) == 0 {
		return nil, g.noBenchmarks(next.name)
	}
	compared, err := w.compare(ctx, w.plan, vocab.SourceGate, base, next)
	if err == nil {
		err = w.holdToAccepted(ctx, compared.Comparison, next)
	}
	if err == nil {
		err = g.checkEachGlobMatched(compared.Comparison)
	}
	if err == nil && sameCode {
		compared.Warnings = append(compared.Warnings, "the working tree is the base itself, with no edits, so this says nothing of any change; "+
			"name an earlier base, as in `benchdb gate HEAD~1`")
	}
	return compared, err
}

// checkEachGlobMatched keeps a mistyped glob from passing behind one that is right.
func (g Gate) checkEachGlobMatched(c *query.Comparison) error {
	matched := seq.Keep(g.Benchmarks, func(pattern string) bool {
		wanted := harness.Select([]string{pattern})
		return slices.ContainsFunc(c.Rows, func(r query.CompareRow) bool { return wanted.Has(r.Series) })
	})
	for _, pattern := range g.Benchmarks {
		// The command line gives a text with commas both whole and in parts, since a name may hold one.
		isPartOfName := slices.ContainsFunc(matched, func(name string) bool { return strings.Contains(name, ",") && strings.Contains(name, pattern) })
		if !slices.Contains(matched, pattern) && !strings.Contains(pattern, ",") && pattern != "" && !isPartOfName {
			return Gate{Benchmarks: []string{pattern}}.noBenchmarks("the project")
		}
	}
	return nil
}

// ErrNotSetUp is wrapped by the error for a base that does not build, and is from before the file of [query.Decisions].
var ErrNotSetUp = errors.New("the base is from before benchdb was set up")

func (w *workshop) blameBase(ctx context.Context, hash string, err error) error {
	file := w.plan.Decisions.File
	if doesNotBuild := isBuildError(err) || errors.Is(err, harness.ErrNoProject); !doesNotBuild || file == "" || w.repo().Has(ctx, hash, file) {
		return err
	}
	return fmt.Errorf("%w, and %w", ErrNotSetUp, err)
}

// checkOutWorkingTree copies the working tree, so that both sides are built alike and no build touches the user's files.
func (w *workshop) checkOutWorkingTree(ctx context.Context) (*build, error) {
	b, err := w.checkOut(ctx, "the working tree", "HEAD")
	if err != nil {
		return nil, err
	}
	db := cmp.Or(w.DB, store.DefaultPath())
	edited, err := w.repo().CopyEdits(ctx, git.Repo(b.site.Job.Dir), func(path string) bool { return store.IsPartOf(path, db) })
	if err != nil {
		b.close()
		return nil, fmt.Errorf("copying the working tree: %w", err)
	}
	run := schema.Run{Git: w.repo().Head(ctx)}
	run.Dirty = &edited
	w.stamp(ctx, &run)
	b.git = run.Git
	return b, nil
}
