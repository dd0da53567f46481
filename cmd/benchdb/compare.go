package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/collect"
	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

func newCompare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare BASE NEW...",
		Short: "Say what really changed between files, runs, tags, commits or branches",
		Long: `Say what really changed between a base and each of the other sides.

A side is a result file, run:ID, tag:K=V, a commit or a branch; file:, branch: and commit: settle any doubt.
Two sides that are impl:NAME, or backend:NAME, are rivals in the newest run that measured both.
A base that is a branch stands for where the new side left it, as last measured on the same machine.
The exit status is 4 if it has not been measured there. Files need no database.`,
		Example: `  benchdb compare old.txt new.txt
  benchdb compare main HEAD --fail-on regression --format markdown
  benchdb compare v1.0 v1.1 v1.2 --statistic p99`,
		Args: cobra.MinimumNArgs(2),
	}
	var o query.CompareOptions
	var read collect.ReadOptions
	cmd.Flags().BoolVar(&o.Paired, "paired", false, "round i of each side ran back to back")
	optionalFlag(cmd.Flags(), &o.Noise, "noise", "the run-to-run noise of series with no history, a `fraction`; 0 calls them exact", parseFraction)
	j, filter := judgingFlags(cmd), filterFlags(cmd)
	readingFlags(cmd, &read)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		o.Thresholds, err = j.thresholds()
		if err = errors.Join(err, read.Validate()); err != nil {
			return err
		}
		limitGarbage(compareGarbage)
		limitMemory(compareMemory)
		sides := make([]query.Side, len(args))
		for i, name := range args {
			if sides[i], err = findSide(j.output, name, read); err != nil {
				return err
			}
		}
		comparisons := make([]*query.Comparison, len(sides)-1)
		for i, next := range sides[1:] {
			comparisons[i], err = compareSides(cmd, sides[0], next, *filter, o)
			if errors.Is(err, query.ErrNoBase) {
				return checkLimitsAlone(j, next, *filter, err)
			}
			if err != nil {
				return err
			}
		}
		return j.conclude(query.Join(comparisons...))
	}
	return cmd
}

// checkLimitsAlone returns the error that there is no base, unless a limit trips the gate even so.
func checkLimitsAlone(j *judging, next query.Side, f query.Filter, noBase error) error {
	if file, err := loadConfig(j.cmd); err != nil || len(file.Decisions.Limits) == 0 {
		return noBase
	}
	c, err := compareSides(j.cmd, query.Side{Name: "nothing", Records: []schema.Record{}}, next, f, query.CompareOptions{})
	if err != nil {
		return errors.Join(noBase, err)
	}
	warn(j.cmd, seq.Map(c.Breaches, present.Breach)...)
	if len(c.Breaches) == 0 || !failsOnRegression(j.failOn) {
		return noBase
	}
	return tripped("%s does not keep its limit; besides, %w", c.Breaches[0].Name(), noBase)
}

// findSide reads a side from a file or folder. Any other name is left for the database, as is that of a
// folder or a file with no results: `go build main.go` makes one that shares a branch's name.
func findSide(out *output, name string, o collect.ReadOptions) (query.Side, error) {
	path, mustBeFile := strings.CutPrefix(name, "file:")
	if _, err := os.Stat(path); err != nil && path != "-" && !mustBeFile {
		return query.Side{Name: name}, nil //nolint:nilerr // it may be stored
	}
	records, err := readSide(out, path, o)
	switch {
	case mustBeFile && err == nil && records == nil:
		err = fmt.Errorf("%s: %w", path, collect.ErrNoResults)
	case !mustBeFile && errors.Is(err, collect.ErrNoResults) && isStoredName(out.cmd, name):
		return query.Side{Name: name}, nil
	}
	return query.Side{Name: path, Records: records}, err
}

func readSide(out *output, path string, o collect.ReadOptions) ([]schema.Record, error) {
	if store.SameFile(path, out.path) {
		return nil, misuse.Errorf("%s is one of the sides; write somewhere else", out.path)
	}
	records, warnings, err := collect.Read(out.cmd.Context(), path, o)
	warn(out.cmd, warnings...)
	return records, err
}

// isStoredName reports whether git or the database knows a name as a branch or a commit.
func isStoredName(cmd *cobra.Command, name string) bool {
	repo := git.Repo(workingFolder)
	found := repo.Resolve(cmd.Context(), name) != "" || len(repo.Tips(cmd.Context(), name)) > 0
	_ = reading(cmd, func(db *query.DB) error { // with no database, it knows none
		ids, err := db.RunIDs(cmd.Context(), query.Filter{Branches: []string{name}})
		found = found || len(ids) > 0
		return err
	})
	return found
}

// compareSides takes history from the database, but for two files only if --db asks for it.
func compareSides(cmd *cobra.Command, base, next query.Side, f query.Filter, o query.CompareOptions) (*query.Comparison, error) {
	stored := seq.Keep([]query.Side{base, next}, func(s query.Side) bool { return s.Records == nil })
	files, err := withoutDatabase(cmd)
	if err != nil {
		return nil, err
	}
	if stored == nil && !cmd.Flag("db").Changed {
		return files.Compare(cmd.Context(), base, next, f, o)
	}
	var c *query.Comparison
	err = readingWith(cmd, files.Decisions, func(db *query.DB) (err error) {
		c, err = db.Compare(cmd.Context(), base, next, f, o)
		return err
	})
	if unknown, ok := errors.AsType[query.UnknownSideError](err); ok {
		const kinds = "commit, branch, run:ID or tag:K=V"
		runs := "stored run"
		if !reflect.ValueOf(f).IsZero() {
			runs = "stored run that the filters select"
		}
		repo := git.Repo(workingFolder)
		if hash := repo.Resolve(cmd.Context(), unknown.Name); hash != "" {
			return nil, fmt.Errorf("%s is at %s, which no %s measured; see `benchdb runs`", unknown.Name, vocab.ShortCommit(hash), runs)
		}
		advice := cmp.Or(repo.Refusal(cmd.Context()), "see `benchdb runs`")
		return nil, fmt.Errorf("%q is no file, and no %s has it as its %s; %s", unknown.Name, runs, kinds, advice)
	}
	switch {
	case !errors.Is(err, query.ErrNoDatabase):
		return c, err
	case stored == nil:
		return files.Compare(cmd.Context(), base, next, f, o)
	case next.Records != nil && isStoredName(cmd, base.Name): // as on a project's first pull request
		return nil, fmt.Errorf("%w: %s has not been measured, since there is %w", query.ErrNoBase, base.Name, err)
	}
	return nil, fmt.Errorf("%q is no file, and there is %w", stored[0].Name, err)
}
