package git_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/git/gittest"
)

func TestCopyEdits(t *testing.T) {
	r := gittest.New(t)
	for _, name := range []string{"edited", "staged", "deleted", "now a folder"} {
		writeFile(t, r, name, "old")
	}
	writeFile(t, r, ".gitignore", "ignored\n")
	r.Commit("first")
	r.Git("rm", "-q", "deleted", "now a folder")
	for _, name := range []string{"edited", "staged", "now a folder/file", "untracked", "ignored", "left out"} {
		writeFile(t, r, name, "new")
	}
	r.Git("add", "staged")
	status := r.Git("status", "--porcelain")
	dir := mustWorktree(t, git.Repo(r.Dir), "HEAD")

	edited, err := git.Repo(r.Dir).CopyEdits(t.Context(), git.Repo(dir), func(path string) bool { return filepath.Base(path) == "left out" })

	if !edited || err != nil {
		t.Fatalf("CopyEdits() = %t, %v; want true, nil", edited, err)
	}
	for _, name := range []string{"edited", "staged", "now a folder/file", "untracked"} {
		checkFile(t, filepath.Join(dir, name), "new")
	}
	for _, name := range []string{"deleted", "ignored", "left out"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			t.Errorf("the checkout has %q", name)
		}
	}
	if now := r.Git("status", "--porcelain"); now != status {
		t.Errorf("the user's status went from %q to %q", status, now)
	}
}
