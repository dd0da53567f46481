package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/collect"
)

func newMerge() *cobra.Command {
	return &cobra.Command{
		Use:     "merge DB...",
		Short:   "Add other databases' runs to this one",
		Long:    "Add other databases' runs to this one. A run is never stored twice, and the order of merging does not matter.",
		Example: "  benchdb merge runners/*.sqlite",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return collect.Merge(cmd.Context(), args, collect.Options{DB: dbPath(cmd)}, func(merged collect.Imported) {
				say(cmd, describeImport(merged, "merged"))
			})
		},
	}
}
