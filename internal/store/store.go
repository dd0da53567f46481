// Package store keeps runs, results and samples in one SQLite file. It is the
// only code that writes a database or knows its private tables.
//
// A file has a format, which a writer upgrades and a reader never does. Other
// packages read it through the views runs, series, results and samples. A
// result's samples are kept as one pack. While the file is open, SQLite keeps
// side files beside it, and the last to close it removes them.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// DefaultPath returns the database that is used when none is named.
func DefaultPath() string {
	if path := os.Getenv("BENCHDB_DB"); path != "" {
		return path
	}
	return "benchdb.sqlite"
}

// Store is an open database.
type Store struct {
	db   *sql.DB
	path string
	// reader is nil if it is open for writing.
	reader *reader
	// newest is the format that it is read or written as.
	newest int
}

// Create opens the database at path for writing, and makes or upgrades it as
// needed. A file that is not benchdb's, or is from a newer version, is refused
// untouched.
func Create(ctx context.Context, path string) (*Store, error) { return create(ctx, path, formats()) }

func create(ctx context.Context, path string, known []format) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errRemote
	}
	if size(path) > 0 {
		sideFilesOf(path).clearAbandoned()
		// Look without the power to write. Only a writer can undo a creation that was killed.
		probe, _, err := openReader(ctx, path, known)
		if err == nil {
			err = probe.db.Close()
		}
		if err != nil && code(err) != sqlite3.SQLITE_READONLY {
			return nil, explain(path, err)
		}
		if !canWrite(path) { // SQLite would open it for reading, and leave side files that block its owner
			return nil, fmt.Errorf("%s: the file is read-only", path)
		}
	}
	db, err := connect(path, writeMode)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db, known); err != nil {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	return &Store{db: db, path: path, newest: len(known)}, nil
}

// Edit is like [Create], but the database must exist.
func Edit(ctx context.Context, path string) (*Store, error) {
	if err := mustExist(path); err != nil {
		return nil, err
	}
	return Create(ctx, path)
}

// Open opens an existing database for reading. It never creates or upgrades one:
// a file of an older format may be read-only, or still be in use by an older benchdb.
func Open(ctx context.Context, path string) (*Store, error) { return open(ctx, path, formats()) }

func open(ctx context.Context, path string, known []format) (*Store, error) {
	if err := mustExist(path); err != nil {
		return nil, err
	}
	if size(sideFilesOf(path).journal) >= 0 { // its creation was killed, and only a writer can undo that
		tidy(path)
	}
	s, version, err := openReader(ctx, path, known)
	switch {
	case err != nil:
		return nil, explain(path, err)
	case version == 0:
		return nil, errors.Join(noDatabase(path), s.db.Close())
	}
	return s, nil
}

// Close closes the database. When no other process has it open, the one file
// is then complete, and no side file remains.
func (s *Store) Close() error {
	err := s.explain(s.db.Close())
	if s.reader != nil {
		err = errors.Join(err, s.reader.finish())
	}
	return err
}
