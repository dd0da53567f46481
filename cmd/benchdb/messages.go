package main

import (
	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/textout"
)

// say prints a line of progress or advice.
func say(cmd *cobra.Command, lines ...string) {
	for _, line := range lines {
		cmd.PrintErrln(textout.Printable(line))
	}
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		say(cmd, "warning: "+warning)
	}
}
