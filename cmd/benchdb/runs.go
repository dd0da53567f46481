package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/table"
)

func newRuns() *cobra.Command {
	cmd := &cobra.Command{Use: "runs", Short: "List what is stored", Example: "  benchdb runs --since 7d", Args: cobra.NoArgs}
	q := questionFlags(cmd)
	q.filter.WithExcluded = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return q.answer("no run matches", func(db query.DB) (*table.Table, error) {
			ids, err := db.RunIDs(cmd.Context(), *q.filter)
			return present.Runs(func(yield func(query.RunRow) error) error { return db.Runs(cmd.Context(), ids, yield) }), err
		})
	}
	return cmd
}
