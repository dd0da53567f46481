package read

import (
	"context"
	"database/sql"
	"slices"

	"github.com/benchdb/benchdb/internal/rename"
	"github.com/benchdb/benchdb/internal/runenv"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/sqlrows"
	"github.com/benchdb/benchdb/schema"
)

// correct returns the stored series that the corrections change, each with the name that it gets today.
func (db *DB) correct(ctx context.Context, corrections []rename.Correction) (map[Series]schema.Series, error) {
	runIDs, err := db.earlyImports(ctx, corrections)
	if err != nil {
		return nil, err
	}
	corrected := map[Series]schema.Series{}
	for _, c := range corrections {
		stored, err := db.candidatesIn(ctx, runIDs[c.Source], c)
		if err != nil {
			return nil, err
		}
		for i, today := range c.Apply(seq.Map(stored, func(s *Series) schema.Series { return s.Series })) {
			if today != stored[i].Series {
				corrected[*stored[i]] = today
			}
		}
	}
	return corrected, nil
}

// earlyImports returns by source the runs that the first release imported, which are those that do not name their file.
func (db *DB) earlyImports(ctx context.Context, corrections []rename.Correction) (map[string][]int64, error) {
	isOfSource := or(seq.Map(corrections, func(c rename.Correction) clause { return where("u.source = ?", c.Source) })...)
	namesNoFile := where(db.dialect.position+"(u.env, ?) = 0", `"`+runenv.File+`":`)
	c := and(isOfSource, namesNoFile)
	runIDs := map[string][]int64{}
	err := db.Query(ctx, "SELECT u.source, u.run_id FROM runs u WHERE "+c.sql, c.args, func(rows *sql.Rows) error {
		var source string
		var id int64
		err := rows.Scan(&source, (*integer)(&id))
		runIDs[source] = append(runIDs[source], id)
		return err
	})
	return runIDs, err
}

// candidatesIn returns the series that c is for, and that some runs have.
func (db *DB) candidatesIn(ctx context.Context, runIDs []int64, c rename.Correction) ([]*Series, error) {
	if len(runIDs) == 0 {
		return nil, nil
	}
	mayMatch := seq.Map(c.Keys, func(key string) clause { return where(db.dialect.position+"(s.params, ?) > 0", `"`+key+`":`) })
	if c.Benchmark != "" {
		mayMatch = append(mayMatch, where("s.benchmark = ? AND s.params <> ?", c.Benchmark, "{}"))
	}
	candidates, err := db.storedSeries(ctx, or(mayMatch...))
	if err != nil {
		return nil, err
	}
	inRuns := map[int64]bool{}
	for batch := range slices.Chunk(seq.Map(candidates, func(s *Series) int64 { return s.ID }), db.dialect.batch) {
		// Adding 0 has SQLite look up each series, and not each series in each run.
		condition := "r.series_id IN " + sqlrows.IDList(batch) + " AND r.run_id + 0 IN " + sqlrows.IDList(runIDs)
		if err := db.eachStoredResult(ctx, condition, func(storedID, _ int64) { inRuns[storedID] = true }); err != nil {
			return nil, err
		}
	}
	return seq.Keep(candidates, func(s *Series) bool { return inRuns[s.ID] }), nil
}
