package git_test

import (
	"testing"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/git/gittest"
)

func TestForkPoint(t *testing.T) {
	r := gittest.New(t)
	pushed := r.Commit("pushed")
	r.Git("update-ref", "refs/remotes/origin/main", pushed)
	fork := r.Commit("not yet pushed")
	check := func(situation, rev, want string) {
		t.Helper()
		if got, err := git.Repo(r.Dir).ForkPoint(t.Context(), rev); got != want || err != nil {
			t.Errorf("%s: ForkPoint(%q) = %s, %v; want %s", situation, rev, got, err, want)
		}
	}

	check("on main", "", pushed)
	r.Commit("later on main")
	r.Git("checkout", "-q", "-b", "work", fork)
	r.Commit("work")
	check("on a branch", "", fork)
	check("on a branch", "origin/main", pushed)
	r.Git("branch", "-D", "main")
	check("in a checkout for CI", "", pushed)
	check("in a checkout for CI", "main", pushed)
	check("in a checkout for CI", "main~0", pushed)
}

func TestBranches_GivesEachCommitItsOwn(t *testing.T) {
	r := gittest.New(t)
	onMain := r.Commit("on main")
	r.Git("checkout", "-q", "-b", "work")
	onWork := r.Commit("on work")

	branchOf := git.Repo(r.Dir).Branches(t.Context(), "HEAD")

	if branchOf(onMain) != "main" || branchOf(onWork) != "work" {
		t.Errorf("the branches are %q and %q, want main and work", branchOf(onMain), branchOf(onWork))
	}
}
