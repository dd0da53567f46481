package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/table"
)

func newTrend() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trend",
		Short: "Show each series commit by commit",
		Example: `  benchdb trend --benchmark matmul --impl avx2
  benchdb trend --baseline impl=scalar`,
		Args: cobra.NoArgs,
	}
	var baseline *query.Baseline
	optionalFlag(cmd.Flags(), &baseline, "baseline", baselineUsage, query.ParseBaseline)
	q := questionFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return q.answer("no result that matches is ok, or has that baseline at its commit", func(db query.DB) (*table.Table, error) {
			return present.Trend(db.Trend(cmd.Context(), *q.filter, baseline)), nil
		})
	}
	return cmd
}
