package compare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// NoRunsError says that a side's name stands for no stored run.
type NoRunsError struct{ Name string }

func (e NoRunsError) Error() string { return fmt.Sprintf("no run is named %q", e.Name) }

// place is where a side's name points to in the code's history.
type place struct {
	// name is without any branch: or commit: before it.
	name string
	// mayBeBranch and mayBeCommit are both true of a bare name.
	mayBeBranch, mayBeCommit bool
}

func placeOf(name string) place {
	if branch, ok := strings.CutPrefix(name, "branch:"); ok {
		return place{name: branch, mayBeBranch: true}
	}
	if commit, ok := strings.CutPrefix(name, "commit:"); ok {
		return place{name: commit, mayBeCommit: true}
	}
	return place{name: name, mayBeBranch: true, mayBeCommit: true}
}

// branch returns the name that runs made there would have.
func (p place) branch() string {
	if !p.mayBeBranch {
		return ""
	}
	return strings.TrimPrefix(p.name, "origin/")
}

func (p place) tips(ctx context.Context, repo git.Repo) []string {
	if !p.mayBeBranch {
		return nil
	}
	return repo.Tips(ctx, p.name)
}

// namesRuns reports whether a side picks its runs itself, and not by a commit or a branch.
func (s *Side) namesRuns() bool {
	return !s.stored || strings.HasPrefix(s.Name, "run:") || strings.HasPrefix(s.Name, "tag:")
}

// isWorkingTree reports whether a side stands for what is checked out, with any edits.
func (s *Side) isWorkingTree() bool { return s.stored && (s.Name == "HEAD" || s.Name == "@") }

// findNamed gives a side the runs of its run: or tag:. It leaves out those that are taken, if any then remain.
func (from Source) findNamed(ctx context.Context, side *Side, taken []*schema.Run) error {
	var f read.RunFilter
	if names, ok := strings.CutPrefix(side.Name, "run:"); ok {
		f.Names = strings.Split(names, ",")
	} else {
		key, value, ok := strings.Cut(strings.TrimPrefix(side.Name, "tag:"), "=")
		if !ok {
			return misuse.Errorf("bad side %q: want tag:KEY=VALUE", side.Name)
		}
		f.Tags = schema.Labels{key: value}
	}
	runs, err := from.runs(ctx, f)
	if err != nil || len(runs) == 0 {
		return cmp.Or(err, error(NoRunsError{side.Name}))
	}
	side.take(seq.Prefer(runs, notAmong(taken)))
	side.setStory(describe(side.runs))
	return nil
}

// runs returns the runs that match both a side's own filter and the user's.
func (from Source) runs(ctx context.Context, own read.RunFilter) ([]*schema.Run, error) {
	users := from.Filter.Runs
	users.WithExcluded = true // the side's own filter decides
	return from.DB.BareRuns(ctx, users, own)
}

func (from Source) runsOfCommit(ctx context.Context, name string) ([]*schema.Run, error) {
	commit := read.Commit{Name: name, Hash: from.Repo.Resolve(ctx, name)}
	runs, err := from.runs(ctx, read.RunFilter{Commits: []read.Commit{commit}})
	if err != nil {
		return nil, err
	}
	if commit.Hash == "" {
		runs = seq.Prefer(runs, func(r *schema.Run) bool { return r.Commit == name })
	}
	for _, r := range runs {
		if first := runs[0].Commit; !commits.Same(first, r.Commit) && first != name && r.Commit != name {
			return nil, fmt.Errorf("%q could be commit %s or %s", name, first, r.Commit)
		}
	}
	return runs, nil
}

func notAmong(runs []*schema.Run) func(*schema.Run) bool {
	uids := seq.Set(seq.Map(runs, func(r *schema.Run) string { return r.UID }))
	return func(r *schema.Run) bool { return !uids[r.UID] }
}

// setStory says what the side's name was taken for.
func (s *Side) setStory(takenFor string) { s.Story = s.Name + " is " + takenFor + "." }

// describe names runs, and their commit if they have one.
func describe(runs []*schema.Run) string {
	const most = 5 // fit on a line
	text := fmt.Sprint(len(runs), " runs")
	if len(runs) <= most {
		ids := seq.Map(runs, func(r *schema.Run) string { return strconv.FormatInt(r.ID, 10) })
		text = english.PluralWord(len(runs), "run", "") + " " + english.WordSeries(ids, "and")
	}
	commit := runs[0].Commit
	if commit != "" && !slices.ContainsFunc(runs, func(r *schema.Run) bool { return !commits.Same(r.Commit, commit) }) {
		text += " at " + vocab.ShortCommit(commit)
	}
	return text
}
