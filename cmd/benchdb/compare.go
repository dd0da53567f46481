package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/formats"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/verdict"
)

func newCompare() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compare BASE NEW",
		Short: "Say what really changed between two files, runs, tags, commits or branches",
		Long: `Say what really changed between two sides.

Each side is a result file, run:ID, tag:K=V, a commit or a branch. Two files need no database.`,
		Example: `  benchdb compare old.txt new.txt
  benchdb compare main HEAD --fail-on regression --format markdown`,
		Args: cobra.ExactArgs(2),
	}
	var o verdict.Options
	var read formats.Options
	cmd.Flags().BoolVar(&o.Paired, "paired", false, "round i of each side ran back to back")
	cmd.Flags().Func("noise", "the run-to-run noise of series with no history, a `fraction`", func(text string) (err error) {
		o.Noise, err = parseFraction(text)
		return err
	})
	j, filter := judgingFlags(cmd), filterFlags(cmd)
	readingFlags(cmd, &read)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		rules, err := j.rules()
		if err = errors.Join(err, read.Validate()); err != nil {
			return err
		}
		var sides [2]*query.Side
		for i, name := range args {
			if sameFile(name, j.path) {
				return schema.Usagef("%s is one of the sides; write somewhere else", j.path)
			}
			if sides[i], err = fileSide(cmd, name, read, *filter); err != nil {
				return err
			}
		}
		histories, err := storedSides(cmd, args, &sides, *filter)
		if err != nil {
			return err
		}
		c, err := query.Compare(sides[0], sides[1], histories, rules, o)
		if err != nil {
			return err
		}
		return j.conclude(c)
	}
	return cmd
}

// fileSide reads a side from a file or folder, or returns nil if name is neither.
func fileSide(cmd *cobra.Command, name string, o formats.Options, f query.Filter) (*query.Side, error) {
	if _, err := os.Stat(name); err != nil && name != "-" {
		return nil, nil //nolint:nilerr // it may be stored
	}
	inputs, err := formats.Find([]string{name})
	if err != nil && !errors.Is(err, formats.ErrNoResults) {
		return nil, err
	}
	var records []schema.Record
	for _, in := range inputs {
		warnings, err := in.Read(cmd.InOrStdin(), o, func(r schema.Record) error {
			records = append(records, r)
			return nil
		})
		if warn(cmd, warnings...); err != nil && (!in.Found || !errors.Is(err, formats.ErrNoResults)) {
			return nil, err
		}
	}
	if records == nil { // a folder that happens to share a branch's name
		return nil, nil
	}
	return query.SideOf(name, records, f), nil
}

// storedSides fills in the sides that are no files, and reads the history. Two
// files use the database's history only if --db asks for it.
func storedSides(cmd *cobra.Command, names []string, sides *[2]*query.Side, f query.Filter) (histories query.Histories, err error) {
	files := sides[0] != nil && sides[1] != nil
	if files && !cmd.Flag("db").Changed {
		return nil, nil
	}
	err = reading(cmd, func(db database) (err error) {
		for _, i := range []int{1, 0} {
			if sides[i] == nil && err == nil {
				sides[i], err = db.Side(cmd.Context(), names[i], f, sides[1])
			}
		}
		if err == nil {
			histories, err = db.Histories(cmd.Context(), sides[0], sides[1])
		}
		return err
	})
	switch {
	case !errors.Is(err, store.ErrNoDatabase):
		return histories, err
	case files:
		return nil, nil
	case sides[0] == nil:
		return nil, fmt.Errorf("%q is no file, and there is %w", names[0], err)
	}
	return nil, fmt.Errorf("%q is no file, and there is %w", names[1], err)
}
