// Package charts turns the rows of package query into one HTML file that needs no
// network. It opens no database, and asks no repository: it sees what the [query.DB] that it is given does.
//
// A page is a model of the answers, which is built here, and scripts that show views of it.
package charts

import (
	"context"
	"io"

	"github.com/benchdb/benchdb/charts/internal/report"
	"github.com/benchdb/benchdb/query"
)

// ReportOptions vary [WriteReport].
type ReportOptions struct {
	// Thresholds say which changes are shown, as in [query.ChangesOptions].
	Thresholds []query.Threshold
}

// WriteReport asks db about the results that match f, and writes the page of its answers.
// The page stays under 8 MB. It keeps first what changed or failed, and says what it left out.
func WriteReport(ctx context.Context, w io.Writer, db *query.DB, f query.Filter, o ReportOptions) error {
	page, data, err := report.Build(ctx, db, f, o.Thresholds, report.DefaultLimits)
	if err != nil {
		return err
	}
	return writePage(w, page, data)
}
