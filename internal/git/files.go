package git

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/benchdb/benchdb/internal/seq"
)

// Has reports whether a commit has a file. One outside the repository is taken to be there.
func (r Repo) Has(ctx context.Context, hash, file string) bool {
	listed, err := r.run(ctx, "", "ls-tree", hash, "--", file)
	return err != nil || listed != ""
}

// Read returns a file as a commit has it. Its path is from the folder.
func (r Repo) Read(ctx context.Context, hash, file string) (string, error) {
	return r.run(ctx, "", "cat-file", "blob", hash+":./"+filepath.ToSlash(file))
}

// Top returns the top folder of the working tree, or "" if there is none.
func (r Repo) Top(ctx context.Context) string { return r.ask(ctx, "rev-parse", "--show-toplevel") }

// Folder returns the path of r from the top, with slashes, or "" at the top.
func (r Repo) Folder(ctx context.Context) string {
	return strings.TrimSuffix(r.ask(ctx, "rev-parse", "--show-prefix"), "/")
}

// Files lists those in and below the folder that git does not ignore, with slashes.
func (r Repo) Files(ctx context.Context) []string {
	return splitAtNUL(r.ask(ctx, "ls-files", "--cached", "--others", "--exclude-standard", "-z"))
}

// splitAtNUL returns the entries that git lists with -z.
func splitAtNUL(listed string) []string {
	return strings.FieldsFunc(listed, func(c rune) bool { return c == 0 })
}

// Changed returns the files in which the working tree differs from a commit, untracked ones too, as absolute paths.
func (r Repo) Changed(ctx context.Context, hash string) ([]string, error) {
	top := r.Top(ctx)
	edited, editedErr := Repo(top).run(ctx, "", "diff", "--name-only", "--no-renames", "-z", hash, "--")
	untracked, untrackedErr := Repo(top).run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	names := splitAtNUL(edited + untracked)
	return seq.Map(names, func(name string) string { return filepath.Join(top, name) }), cmp.Or(editedErr, untrackedErr)
}

// FirstWriting returns the first commit on the line of HEAD that put some text into a file, or "".
func (r Repo) FirstWriting(ctx context.Context, text, file string) string {
	if file == "" {
		return ""
	}
	hashes := r.ask(ctx, "log", "--first-parent", "--reverse", "--no-patch", "--no-show-signature", "--format=%H", "-S"+text, "--", file)
	first, _, _ := strings.Cut(hashes, "\n")
	return first
}
