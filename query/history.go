package query

import (
	"context"
	"iter"
	"slices"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query/internal/analyse"
)

// History is a series' trend with its changes.
type History struct {
	Trend
	// Changes are its own, and then those of its suite.
	Changes []ChangeRow
}

// Histories answers [DB.Trend] and [DB.Changes] in one pass, and yields each
// problem's series together. Trends have speedups over [DefaultBaseline] where f selects it.
func (db *DB) Histories(ctx context.Context, f Filter, o ChangesOptions) iter.Seq2[[]History, error] {
	return seq.Stream[[]History](func(yield func([]History) error) error {
		thresholds, err := compileThresholds(o.Thresholds, DefaultChangeMinEffect)
		if err != nil {
			return err
		}
		baseline, err := analyse.ParseBaseline(string(DefaultBaseline))
		if err != nil {
			return err
		}
		return db.eachLine(ctx, f, thresholds, func(l *line) error {
			suites, err := l.suites(ctx, f)
			if err != nil {
				return err
			}
			shifts, err := l.shiftsOf(ctx, suites)
			if err != nil {
				return err
			}
			return histories(ctx, l, func(batch []analyse.History) ([][]History, error) {
				changes, err := l.changesOf(ctx, batch, suites)
				if err != nil {
					return nil, err
				}
				for i, h := range batch {
					changes[i] = append(changes[i], sharedBy(h, suites, shifts)...)
				}
				histories := make([]History, len(batch))
				for i, trend := range l.trendsOf(batch, &baseline) {
					histories[i] = History{Trend: trend, Changes: changes[i]}
				}
				return slices.Collect(seq.Neighbours(histories, History.Problem)), nil
			})(yield)
		})
	}).Iter()
}

// sharedBy returns the shifts of a history's suite, given those of each suite.
func sharedBy(h analyse.History, suites []*analyse.Suite, shifts [][]ChangeRow) []ChangeRow {
	if i := suiteIndex(suites, h); i >= 0 && isTimed(h.Series) {
		return shifts[i]
	}
	return nil
}
