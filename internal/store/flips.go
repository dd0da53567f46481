package store

import (
	"context"
	"database/sql"
)

// Flips counts how often a run was excluded or let back in, so it is odd while the run is excluded.
// Of two copies' counts the greater is the later word, whatever their clocks say.
type Flips uint32

// Excluded reports whether the last flip excluded the run.
func (f Flips) Excluded() bool { return f%2 == 1 }

// createFlips makes the table of each run's count when it was last joined, unless that was 0.
// Only sync needs it, and a release that does not know it can still use the file, so it is no new format.
const createFlips = `
	CREATE TABLE IF NOT EXISTS run_flips (
		run   INTEGER PRIMARY KEY REFERENCES run_row ON DELETE CASCADE,
		flips INTEGER NOT NULL
	)`

// JoinFlips takes another copy's counts, by run id, and excludes or lets in each run of which that has the
// later word. It returns the counts that now hold, other than those of 0, and how many runs it flipped.
func (t *Tx) JoinFlips(ctx context.Context, theirs map[int64]Flips) (joined map[int64]Flips, flipped int, err error) {
	if _, err := t.exec(ctx, createFlips); err != nil {
		return nil, 0, err
	}
	joined = map[int64]Flips{}
	var unsaved []int64
	const query = "SELECT u.id, u.excluded, coalesce(f.flips, 0) FROM run_row u LEFT JOIN run_flips f ON f.run = u.id"
	err = t.query(ctx, query, nil, func(rows *sql.Rows) error {
		var id int64
		var excluded bool
		var saved Flips
		if err := rows.Scan(&id, &excluded, &saved); err != nil {
			return err
		}
		ours := saved
		if ours.Excluded() != excluded { // a user has flipped it since
			ours++
		}
		flips := max(ours, theirs[id])
		if flips > 0 {
			joined[id] = flips
		}
		if flips != saved {
			unsaved = append(unsaved, id)
		}
		if flips.Excluded() != excluded {
			flipped++
		}
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	for _, id := range unsaved {
		if _, err := t.exec(ctx, "REPLACE INTO run_flips (run, flips) VALUES (?, ?)", id, int64(joined[id])); err != nil {
			return nil, 0, err
		}
		if err := t.Exclude(ctx, []int64{id}, joined[id].Excluded()); err != nil {
			return nil, 0, err
		}
	}
	return joined, flipped, nil
}
