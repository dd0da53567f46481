// Package gittest gives tests a real git repository.
package gittest

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/test/testenv"
)

// Repo is a repository that lasts as long as its test.
type Repo struct {
	Dir string
	tb  testing.TB
}

// New returns a repository with no commits, on the branch main.
func New(tb testing.TB) Repo { return create(tb) }

// NewBare is like [New], for a repository with no working tree.
func NewBare(tb testing.TB) Repo { return create(tb, "--bare") }

func create(tb testing.TB, options ...string) Repo {
	tb.Helper()
	testenv.Program(tb, "git")
	r := Repo{Dir: tb.TempDir(), tb: tb}
	r.Git(append([]string{"init", "--quiet", "--initial-branch=main"}, options...)...)
	r.Git("config", "user.name", "test")
	r.Git("config", "user.email", "test@example.com")
	return r
}

// Git runs git there, without the user's own settings, and returns what it printed.
func (r Repo) Git(args ...string) string {
	r.tb.Helper()
	cmd := exec.CommandContext(r.tb.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = append(git.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.tb.Fatalf("git %q: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits all that has changed, even if nothing has, and returns the hash.
func (r Repo) Commit(subject string) string {
	r.tb.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", subject)
	return r.Git("rev-parse", "HEAD")
}
