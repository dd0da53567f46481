package store

import (
	"context"
	"database/sql"
	_ "embed" // the migrations
	"errors"
	"fmt"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// applicationID marks a file as benchdb's: "BnDB".
const applicationID = 0x426e4442

//go:embed migrations/001_initial.sql
var initialSQL string

// migrations lists the steps that make the current format. A file's
// user_version counts the steps that it has had. A released step never changes.
func migrations() []string { return []string{initialSQL} }

var errForeign = errors.New("not a benchdb database; it was left untouched")

type rowQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// formatVersion returns the format of a database, or 0 for an empty one.
func formatVersion(ctx context.Context, db rowQuerier, newest int) (int, error) {
	var id, version, objects int
	err := db.QueryRowContext(ctx, `
		SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&id, &version, &objects)
	switch {
	case err != nil:
		return 0, err
	case id == 0 && version == 0 && objects == 0:
		return 0, nil
	case id != applicationID || version < 1:
		return 0, errForeign
	case version > newest:
		return 0, fmt.Errorf("written by a newer benchdb (format %d; this version reads up to %d); upgrade benchdb", version, newest)
	}
	return version, nil
}

// migrate applies the steps that db lacks, all or none.
func migrate(ctx context.Context, db *sql.DB, steps []string) error {
	version, err := formatVersion(ctx, db, len(steps))
	if err != nil {
		return err
	}
	if version < len(steps) {
		if err := applySteps(ctx, db, steps); err != nil {
			return err
		}
	}
	// Entering WAL mode does not wait for other connections by itself.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if code(err) != sqlite3.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}

func applySteps(ctx context.Context, db *sql.DB, steps []string) error {
	// Larger pages waste less room around packed samples. This only affects a new file.
	if _, err := db.ExecContext(ctx, "PRAGMA page_size = 8192"); err != nil {
		return err
	}
	return transact(ctx, db, func(tx *sql.Tx) error {
		// Another process may have done the work while this one waited for the lock.
		version, err := formatVersion(ctx, tx, len(steps))
		if err != nil {
			return err
		}
		for _, step := range steps[version:] {
			if _, err := tx.ExecContext(ctx, step); err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, fmt.Sprintf("PRAGMA application_id = %d; PRAGMA user_version = %d", applicationID, len(steps)))
		return err
	})
}

func transact(ctx context.Context, db *sql.DB, fn func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		_ = tx.Rollback() // SQLite may have rolled back already
		return err
	}
	return tx.Commit()
}
