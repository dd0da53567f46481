package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/kernels/backends"
)

func newWorker() *cobra.Command {
	return &cobra.Command{
		Use:    "worker BACKEND [FILE...]",
		Short:  "Serve a built-in backend over the worker protocol",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return backends.Serve(cmd.Context(), args[0], args[1:]...)
		},
	}
}
