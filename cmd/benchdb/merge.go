package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/importer"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/store"
)

func newMerge() *cobra.Command {
	return &cobra.Command{
		Use:     "merge DB...",
		Short:   "Add other databases' runs, in any order and any number of times",
		Example: "  benchdb merge runners/*.sqlite",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, path := range args {
				if _, err := os.Stat(path); err != nil {
					return err
				}
			}
			return writing(cmd, store.Create, func(db *store.Store) (err error) {
				for _, path := range args {
					outcome := importer.Merge(cmd.Context(), db, path)
					err = errors.Join(err, outcome.Err)
					if outcome.Err == nil {
						say(cmd, present.Imported(outcome, "merged"))
					}
				}
				return err
			})
		},
	}
}
