package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/store"
)

func newCheck() *cobra.Command {
	return &cobra.Command{
		Use:     "check",
		Short:   "Verify the database, and that summaries match their samples",
		Example: "  benchdb check",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := store.Open(cmd.Context(), dbPath(cmd))
			if err != nil {
				return err
			}
			results, err := s.Check(cmd.Context())
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "ok: %s checked\n", present.Count(results, "result"))
			}
			return errors.Join(err, s.Close())
		},
	}
}
