package store

import (
	"context"

	"github.com/benchdb/benchdb/internal/sqlrows"
)

// DeleteRuns removes runs with their results and samples, and the series that then have none.
func (t *Tx) DeleteRuns(ctx context.Context, ids []int64) error {
	list := sqlrows.IDList(ids)
	_, err := t.tx.ExecContext(ctx, `
		DELETE FROM sample_pack WHERE result IN (SELECT id FROM result_row WHERE run IN `+list+`);
		DELETE FROM result_row WHERE run IN `+list+`;
		DELETE FROM run_row WHERE id IN `+list+`;
		DELETE FROM series_row WHERE NOT EXISTS (SELECT 1 FROM result_row WHERE series = series_row.id)`)
	clear(t.known)
	return err
}

// Exclude keeps runs out of every query that does not name them, or lets them back in.
func (t *Tx) Exclude(ctx context.Context, ids []int64, excluded bool) error {
	_, err := t.tx.ExecContext(ctx, "UPDATE run_row SET excluded = ? WHERE id IN "+sqlrows.IDList(ids), excluded)
	return err
}
