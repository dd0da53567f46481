// Package git asks the repository around the working folder about commits.
// Where there is no repository, or no git, every answer is empty.
package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/schema"
)

func run(ctx context.Context, input string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks"}, args...)...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], strings.TrimSpace(string(exit.Stderr)))
	}
	return strings.TrimSpace(string(out)), err
}

func ask(ctx context.Context, args ...string) string {
	out, err := run(ctx, "", args...)
	if err != nil {
		return ""
	}
	return out
}

// Resolve returns the full hash of the commit that rev names, or "".
func Resolve(ctx context.Context, rev string) string {
	return ask(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
}

// Describe returns what is known of a revision. One that the repository does
// not have is kept as it was given.
func Describe(ctx context.Context, rev string) schema.Git {
	hash := Resolve(ctx, rev)
	if hash == "" {
		return schema.Git{Commit: rev}
	}
	date, subject, _ := strings.Cut(ask(ctx, "show", "--no-patch", "--no-show-signature", "--format=%cI %s", hash), " ")
	g := schema.Git{Commit: hash, Subject: subject, RepoURL: WebURL(ask(ctx, "config", "remote.origin.url"))}
	g.CommitTime, _ = time.Parse(time.RFC3339, date) // stays unknown if git gave none
	return g
}

// Head returns the state of the work tree. Untracked files do not make it dirty.
func Head(ctx context.Context) schema.Git {
	g := Describe(ctx, "HEAD")
	if g.Commit == "HEAD" {
		return schema.Git{}
	}
	// CI checks out a bare commit, and names the branch in the environment.
	g.Branch = cmp.Or(ask(ctx, "branch", "--show-current"),
		os.Getenv("GITHUB_HEAD_REF"), os.Getenv("GITHUB_REF_NAME"), os.Getenv("CI_COMMIT_REF_NAME"))
	if changes, err := run(ctx, "", "status", "--porcelain", "--untracked-files=no"); err == nil {
		g.Dirty = new(changes != "")
	}
	return g
}

var scpLike = regexp.MustCompile(`^[^/@]+@([^/:]+):/?(.+)$`)

// WebURL turns the address of a remote into its web page, without credentials.
// A remote that has no web page gives "".
func WebURL(remote string) string {
	u, err := url.Parse(scpLike.ReplaceAllString(remote, "ssh://$1/$2"))
	if err != nil || u.Host == "" {
		return ""
	}
	page := url.URL{Scheme: u.Scheme, Host: u.Host, Path: strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), ".git")}
	if u.Scheme != "http" && u.Scheme != "https" {
		page.Scheme, page.Host = "https", u.Hostname()
	}
	return page.String()
}

var hexName = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)

// Ancestry numbers those of the commits that the repository has, so that
// ancestors come before their descendants.
func Ancestry(ctx context.Context, commits []string) map[string]int {
	var asked []string
	for _, commit := range commits {
		if hexName.MatchString(commit) {
			asked = append(asked, commit)
		}
	}
	if len(asked) < 2 {
		return nil
	}
	answers, err := run(ctx, strings.Join(asked, "\n")+"\n", "cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return nil
	}
	names := map[string][]string{} // by full hash
	var known strings.Builder
	for i, line := range strings.Split(answers, "\n") {
		if hash, ok := strings.CutSuffix(line, " commit"); ok && i < len(asked) {
			names[hash] = append(names[hash], asked[i])
			known.WriteString(hash + "\n")
		}
	}
	if len(names) < 2 {
		return nil
	}
	history, _ := run(ctx, known.String(), "rev-list", "--topo-order", "--reverse", "--stdin") // no answer is no order
	rank := map[string]int{}
	for i, hash := range strings.Fields(history) {
		for _, name := range names[hash] {
			rank[name] = i
		}
	}
	return rank
}

// Worktree checks rev out in a temporary folder. It returns the place in it
// that matches the working folder, and a function that removes it all.
func Worktree(ctx context.Context, rev string) (dir string, remove func(), err error) {
	hash := Resolve(ctx, rev)
	if hash == "" {
		return "", nil, fmt.Errorf("%q is not a commit of a git repository here", rev)
	}
	root, err := os.MkdirTemp("", "benchdb-worktree-")
	if err != nil {
		return "", nil, err
	}
	remove = func() {
		ask(context.WithoutCancel(ctx), "worktree", "remove", "--force", root)
		_ = os.RemoveAll(root) // gone already, unless git failed
	}
	if _, err := run(ctx, "", "worktree", "add", "--detach", root, hash); err != nil {
		remove()
		return "", nil, err
	}
	return root + "/" + ask(ctx, "rev-parse", "--show-prefix"), remove, nil
}
