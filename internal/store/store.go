// Package store keeps runs, results and samples in one SQLite file. It is the
// only code that writes a database or knows its private tables.
package store

import (
	"context"
	"database/sql"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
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
	db       *sql.DB
	path     string
	readOnly bool
}

// Connection settings. A writer waits up to ten minutes for another, which may
// be in the middle of a large import. Every run touches a page of the index for each
// series, so the log is folded into the file rarely, once for several runs. A reader
// seldom needs a page twice, and reusing a small cache is quicker than filling a large one.
const (
	patient   = "&_pragma=busy_timeout(600000)"
	readMode  = "mode=ro" + patient + "&_pragma=cache_size(-1024)"
	writeMode = "mode=rwc&_txlock=immediate" + patient +
		"&_pragma=synchronous(NORMAL)&_pragma=cache_size(-32768)&_pragma=journal_size_limit(67108864)&_pragma=wal_autocheckpoint(8192)"
)

// Create opens the database at path for writing, and makes or upgrades it as
// needed. A file that is not benchdb's, or is from a newer version, is refused
// untouched.
func Create(ctx context.Context, path string) (*Store, error) {
	if strings.Contains(path, "://") {
		return nil, errRemote
	}
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		// Look without the power to write. Only a writer can undo a creation that was killed.
		probe, _, err := openReader(ctx, path)
		if err == nil {
			err = probe.db.Close()
		}
		if err != nil && code(err) != sqlite3.SQLITE_READONLY {
			return nil, explain(path, err)
		}
	}
	db, err := connect(path, writeMode)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if err := migrate(ctx, db, migrations()); err != nil {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	return &Store{db: db, path: path}, nil
}

// Edit is like [Create], but the database must exist.
func Edit(ctx context.Context, path string) (*Store, error) {
	if err := mustExist(path); err != nil {
		return nil, err
	}
	return Create(ctx, path)
}

// Open opens an existing database for reading. It never creates one, and
// writes only to upgrade an older format.
func Open(ctx context.Context, path string) (*Store, error) {
	if err := mustExist(path); err != nil {
		return nil, err
	}
	if size(path+"-journal") >= 0 { // its creation was killed, and only a writer can undo that
		tidy(path)
	}
	s, version, err := openReader(ctx, path)
	switch {
	case err != nil:
		return nil, explain(path, err)
	case version == 0:
		return nil, errors.Join(noDatabase(path), s.db.Close())
	case version < len(migrations()):
		if err := s.db.Close(); err != nil {
			return nil, err
		}
		return Create(ctx, path)
	}
	return s, nil
}

func openReader(ctx context.Context, path string) (*Store, int, error) {
	mode := readMode
	for {
		db, err := connect(path, mode)
		if err != nil {
			return nil, 0, err
		}
		version, err := formatVersion(ctx, db, len(migrations()))
		if err == nil {
			db.SetMaxIdleConns(3 * runtime.GOMAXPROCS(0))
			return &Store{db: db, path: path, readOnly: true}, version, nil
		}
		_ = db.Close() // the first error is the one to report
		// In a folder that cannot be written, SQLite cannot make its side files.
		// Where there is no log either, the main file is whole and nobody writes it.
		locked := code(err) == sqlite3.SQLITE_CANTOPEN || code(err) == sqlite3.SQLITE_READONLY
		if mode != readMode || !locked || size(path+"-wal") > 0 || size(path+"-journal") > 0 {
			return nil, 0, err
		}
		mode += "&immutable=1"
	}
}

// Close closes the database. When no other process has it open, the one file
// is then complete, and no side file remains.
func (s *Store) Close() error {
	err := s.db.Close()
	if s.readOnly && size(s.path+"-wal") >= 0 {
		tidy(s.path) // a read-only connection cannot remove the side files that it made
	}
	return s.explain(err)
}

// tidy lets SQLite fold its side files into the main one. It is a courtesy, and
// fails harmlessly on a file that is read-only or in use.
func tidy(path string) {
	if db, err := connect(path, "mode=rw"); err == nil {
		_, _ = db.ExecContext(context.Background(), "PRAGMA user_version")
		_ = db.Close()
	}
}

func connect(path, mode string) (*sql.DB, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), RawQuery: mode}
	return sql.Open("sqlite", uri.String())
}

// size returns the size of a file, or -1 if there is none.
func size(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}
