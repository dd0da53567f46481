package git_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/git/gittest"
)

// checkOrder checks that all the commits are ranked, each after the one before.
func checkOrder(t *testing.T, rank map[string]int, commits ...string) {
	t.Helper()
	previous := -1
	for _, commit := range commits {
		place, ranked := rank[commit]
		if !ranked || place <= previous {
			t.Errorf("Ancestry() = %v, want the order %q", rank, commits)
			return
		}
		previous = place
	}
}

func TestAncestry_FollowsParentsAndNotDates(t *testing.T) {
	r := gittest.New(t)
	first := commitAt(t, r, "first", "2024-03-01T00:00:00Z")
	second := commitAt(t, r, "second", "2024-01-01T00:00:00Z")
	r.Commit("not asked about")
	third := commitAt(t, r, "third", "2024-02-01T00:00:00Z")

	rank := git.Repo(r.Dir).Ancestry(t.Context(), []string{third, first, second})

	checkOrder(t, rank, first, second, third)
	if len(rank) != 3 {
		t.Errorf("Ancestry() = %v, want only the 3 commits asked about", rank)
	}
}

func TestAncestry_PutsBothSidesBeforeTheirMerge(t *testing.T) {
	r := gittest.New(t)
	root := commitAt(t, r, "root", "2024-03-01T00:00:00Z")
	onMain := commitAt(t, r, "on main", "2024-04-01T00:00:00Z")
	r.Git("checkout", "--quiet", "-b", "topic", root)
	onTopic := commitAt(t, r, "on topic", "2024-01-01T00:00:00Z")
	r.Git("merge", "--quiet", "--no-edit", "main")
	merge := r.Git("rev-parse", "HEAD")

	rank := git.Repo(r.Dir).Ancestry(t.Context(), []string{merge, onTopic, root, onMain})

	checkOrder(t, rank, root, onMain, merge)
	checkOrder(t, rank, root, onTopic, merge)
}

func TestAncestry_RanksEachSpellingOfAHash(t *testing.T) {
	r := gittest.New(t)
	first := r.Commit("first")
	second := r.Commit("second")
	short := first[:8]
	upper := strings.ToUpper(second)

	rank := git.Repo(r.Dir).Ancestry(t.Context(), []string{upper, short, first})

	checkOrder(t, rank, short, upper)
	checkOrder(t, rank, first, upper)
	if rank[short] != rank[first] {
		t.Errorf("Ancestry() = %v, want one rank for %s and %s", rank, short, first)
	}
}

func TestAncestry_LeavesOutWhatIsNotTheHashOfAKnownCommit(t *testing.T) {
	r := gittest.New(t)
	first := r.Commit("first")
	second := r.Commit("second")
	tree := r.Git("rev-parse", "HEAD^{tree}")
	commits := []string{unknownHash, second, "main", "", "--all", "two\nlines", tree, first}

	rank := git.Repo(r.Dir).Ancestry(t.Context(), commits)

	checkOrder(t, rank, first, second)
	if len(rank) != 2 {
		t.Errorf("Ancestry(%q) = %v, want only the 2 known commits", commits, rank)
	}
}

func TestAncestry_HasNoOrderForOneCommit(t *testing.T) {
	r := gittest.New(t)
	only := r.Commit("only")

	for _, commits := range [][]string{nil, {only}, {only, only[:8]}, {only, unknownHash}} {
		if got := git.Repo(r.Dir).Ancestry(t.Context(), commits); len(got) != 0 {
			t.Errorf("Ancestry(%q) = %v, want nothing", commits, got)
		}
	}
}

func TestTips_TakeOnlyTheNameOfABranch(t *testing.T) {
	r := gittest.New(t)
	pushed := r.Commit("pushed")
	r.Git("update-ref", "refs/remotes/origin/main", pushed)
	r.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	local := r.Commit("not yet pushed")
	r.Git("branch", "topic/one")

	for name, want := range map[string][]string{
		"main": {local, pushed}, "origin/main": {pushed}, "topic/one": {local},
		"": nil, "HEAD": nil, "main~1": nil, "ma*": nil, "topic": nil, "origin": nil,
	} {
		if got := git.Repo(r.Dir).Tips(t.Context(), name); !slices.Equal(got, want) {
			t.Errorf("Tips(%q) = %v, want %v", name, got, want)
		}
	}
}
