package main

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchdb/benchdb/internal/query"
	"github.com/benchdb/benchdb/internal/store"
	"github.com/benchdb/benchdb/internal/trino"
)

// engine is a database that is open for questions.
type engine interface {
	query.Source
	UserQuery(ctx context.Context, query string, read func(*sql.Rows) error) error
	Close() error
}

type database struct {
	query.DB
	engine engine
}

func local(s *store.Store) query.DB { return query.DB{Source: s, Dialect: query.SQLite()} }

func open(cmd *cobra.Command) (database, error) {
	if strings.HasPrefix(dbPath(cmd), trino.Scheme) {
		remote, err := trino.Open(cmd.Context(), dbPath(cmd))
		return database{query.DB{Source: remote, Dialect: trino.Dialect()}, remote}, err
	}
	s, err := store.Open(cmd.Context(), dbPath(cmd))
	return database{local(s), s}, err
}

// reading calls use with the database, which it never creates.
func reading(cmd *cobra.Command, use func(database) error) error {
	// Most answers allocate a few tens of megabytes in all. Room that is never touched spares them most collections.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	db, err := open(cmd)
	if err != nil {
		return err
	}
	return errors.Join(use(db), db.engine.Close())
}

// writing calls use with the store that open gives: store.Create or store.Edit.
func writing(cmd *cobra.Command, open func(context.Context, string) (*store.Store, error), use func(*store.Store) error) error {
	s, err := open(cmd.Context(), dbPath(cmd))
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}

func create(cmd *cobra.Command) (*store.Store, error) {
	return store.Create(cmd.Context(), dbPath(cmd))
}
