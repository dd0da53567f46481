package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/table"
)

func newChanges() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "changes",
		Short:   "Find where each series' history stepped or drifted",
		Example: "  benchdb changes --branch main --metric time",
		Args:    cobra.NoArgs,
	}
	q, loadRules := questionFlags(cmd), rulesFlags(cmd, query.ChangeMinEffect)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rules, err := loadRules()
		if err != nil {
			return err
		}
		return q.answer("no series shifted; a shift needs three runs on each side", func(db query.DB) (*table.Table, error) {
			return present.Changes(db.Changes(cmd.Context(), *q.filter, rules)), nil
		})
	}
	return cmd
}
