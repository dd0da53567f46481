package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/benchdb/benchdb/internal/misuse"
)

// ErrNoDatabase is returned by [Open] and [Edit] when there is nothing to open.
var ErrNoDatabase = errors.New("no database")

func noDatabase(path string) error {
	const remedy = "make one with `benchdb collect` or `benchdb import`, fetch your team's with `benchdb sync`, or name another with --db"
	return fmt.Errorf("%w at %s; %s", ErrNoDatabase, path, remedy)
}

var errRemote = misuse.Errorf("this needs a SQLite file as its database; data reaches Trino through `benchdb export --to parquet`")

var errRunDeleted = errors.New("the run was deleted while it was being recorded")

const salvageAdvice = "restore a copy, or salvage it with sqlite3's .recover"

func mustExist(path string) error {
	if strings.Contains(path, "://") {
		return errRemote
	}
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return noDatabase(path)
	}
	return err
}

// code returns SQLite's primary result code for err, or 0.
func code(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff // the higher bits extend it
	}
	return 0
}

func (s *Store) explain(err error) error { return explain(s.path, err) }

// explain names the file and says what an error of SQLite's means for it.
func explain(path string, err error) error {
	var meaning string
	switch code(err) {
	case sqlite3.SQLITE_NOTADB:
		err = errForeign
	case sqlite3.SQLITE_CORRUPT:
		meaning = "the file is damaged; " + salvageAdvice + ": "
	case sqlite3.SQLITE_FULL:
		meaning = "the disk is full; what was stored before is intact: "
	case sqlite3.SQLITE_IOERR:
		meaning = "the disk is full or failing; what was stored before is intact: "
	case sqlite3.SQLITE_READONLY:
		meaning = "the file, its folder, or a -wal or -shm file beside it is read-only: "
	case sqlite3.SQLITE_CANTOPEN:
		meaning = "cannot open the file; its folder is missing or read-only, or it is not a file: "
	case sqlite3.SQLITE_BUSY:
		meaning = "another process holds the database: "
	case sqlite3.SQLITE_CONSTRAINT:
		if e, _ := errors.AsType[*sqlite.Error](err); e.Code() == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY {
			err = errRunDeleted
		}
	}
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %s%w", path, meaning, err)
}
