package commits

import (
	"context"
	"slices"
	"sync"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/schema"
)

// Lines divides runs by the branch that they lie on. It serves one question, and asks git only where it must.
type Lines struct {
	repo          git.Repo
	defaultBranch func() string
	// onDefault has the commits of the default branch's own line, whatever branch they were measured on.
	onDefault func() map[string]bool
}

// NewLines returns those of a repository, which may be none.
func NewLines(ctx context.Context, repo git.Repo) *Lines {
	l := &Lines{repo: repo}
	l.defaultBranch = sync.OnceValue(func() string { return repo.DefaultBranch(ctx) })
	l.onDefault = sync.OnceValue(func() map[string]bool { return repo.OnBranch(ctx, l.defaultBranch()) })
	return l
}

// usualDefaults are tried where there is no repository to ask.
var usualDefaults = []string{"main", "master", "trunk"}

// DefaultOf returns the branch that a history of the runs follows unless it is told
// otherwise: the default one or, if none of them lies on that, the one with the most.
func (l *Lines) DefaultOf(runs []*schema.Run) string {
	byBranch := seq.GroupBy(runs, func(r *schema.Run) string { return r.Branch })
	if len(byBranch) == 1 {
		return runs[0].Branch
	}
	has := seq.Set(seq.Map(byBranch, func(runs []*schema.Run) string { return runs[0].Branch }))
	if name := l.defaultBranch(); name != "" && (has[name] || has[""]) {
		return name
	}
	if i := slices.IndexFunc(usualDefaults, func(name string) bool { return has[name] }); i >= 0 {
		return usualDefaults[i]
	}
	return slices.MaxFunc(byBranch, func(a, b []*schema.Run) int { return len(a) - len(b) })[0].Branch
}

// Default keeps the runs that lie on that branch. Those that name none do, and so does a commit that was merged as it was.
func (l *Lines) Default(runs []*schema.Run) []*schema.Run {
	branch := l.DefaultOf(runs)
	return seq.Keep(runs, func(r *schema.Run) bool {
		return r.Branch == "" || r.Branch == branch || branch == l.defaultBranch() && !r.IsDirty() && l.onDefault()[r.Commit]
	})
}

// Of keeps one machine's runs, given oldest first, that lie on a branch. Any but the default one continues from its fork.
func (l *Lines) Of(ctx context.Context, branch string, runs []*schema.Run) []*schema.Run {
	usual := l.DefaultOf(runs)
	if usual == branch || usual == "" && (branch == l.defaultBranch() || slices.Contains(usualDefaults, branch)) {
		return l.Default(runs)
	}
	own := seq.Keep(runs, func(r *schema.Run) bool { return r.Branch == branch })
	if len(own) == 0 {
		return nil
	}
	onDefault := seq.Set(l.Default(runs))
	hashes := l.repo.Hashes(ctx, seq.Map(runs, func(r *schema.Run) string { return r.Commit }))
	ancestors := l.repo.Distances(ctx, hashes[own[len(own)-1].Commit])
	return seq.Keep(runs, func(r *schema.Run) bool {
		if r.Branch == branch || !onDefault[r] {
			return r.Branch == branch
		}
		if hash := hashes[r.Commit]; hash != "" && len(ancestors) > 0 {
			_, isAncestor := ancestors[hash]
			return isAncestor
		}
		return order.Runs(r, own[0]) < 0
	})
}
