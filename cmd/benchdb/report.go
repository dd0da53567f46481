package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/charts"
	"github.com/benchdb/benchdb/query"
)

func newReport() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report",
		Short:   "Write a report with charts, as one HTML file that needs no network",
		Example: "  benchdb report -o report.html --since 90d",
		Args:    cobra.NoArgs,
	}
	path := cmd.Flags().StringP("output", "o", "report.html", "write to this `file`")
	filter := filterFlags(cmd)
	configFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return writeReport(cmd, *filter, *path) }
	return cmd
}

func writeReport(cmd *cobra.Command, f query.Filter, path string) error {
	file, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	return readingWith(cmd, file.Decisions, func(db *query.DB) error {
		why, err := db.WhyEmpty(cmd.Context(), f)
		if err != nil {
			return err
		}
		if why != "" {
			warn(cmd, "the report is empty: "+why)
		}
		err = writeTo(cmd, path, func(w io.Writer) error {
			return charts.WriteReport(cmd.Context(), w, db, f, charts.ReportOptions{Thresholds: file.Thresholds})
		})
		if err == nil {
			say(cmd, "Wrote "+path+".")
		}
		return err
	})
}
