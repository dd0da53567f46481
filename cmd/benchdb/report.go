package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/query"
)

func writeReport(*cobra.Command, query.DB, query.Filter, string) error { return nil }
