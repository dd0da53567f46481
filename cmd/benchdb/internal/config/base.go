package config

import (
	"context"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/textin"
	"github.com/benchdb/benchdb/query"
)

// ChangedRules returns warnings if f judges by other rules than the same file did at a commit. It returns none if the commit has no such file.
func (f *File) ChangedRules(ctx context.Context, repo git.Repo, commit string) (warnings []string) {
	stored, err := repo.Read(ctx, commit, f.path)
	if err != nil {
		return nil
	}
	text, _ := io.ReadAll(textin.Reader(strings.NewReader(stored))) // what is not text does not parse either
	base, err := parse(f.path, text)
	if err != nil { // the change may be just to mend it
		return nil
	}
	if !reflect.DeepEqual(base.Thresholds, f.Thresholds) {
		warnings = append(warnings, "this change edits the thresholds in "+f.path+", and is judged by its own")
	}
	isGone := func(old query.Limit) bool {
		return !slices.ContainsFunc(f.Decisions.Limits, func(l query.Limit) bool { return reflect.DeepEqual(l, old) })
	}
	if slices.ContainsFunc(base.Decisions.Limits, isGone) {
		warnings = append(warnings, "this change edits or removes a limit in "+f.path+", and is not held to the base's")
	}
	return warnings
}
