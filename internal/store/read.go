package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/schema"
)

// Query runs a SELECT and calls each for every row.
func (s *Store) Query(ctx context.Context, query string, args []any, each func(*sql.Rows) error) error {
	rows, err := s.db.QueryContext(ctx, query, args...) //nolint:sqlclosecheck // EachRow closes them
	if err == nil {
		err = EachRow(rows, each)
	}
	if code(err) != 0 {
		return s.explain(err)
	}
	return err
}

// EachRow calls each for every one of rows, and closes them.
func EachRow(rows *sql.Rows, each func(*sql.Rows) error) (err error) {
	defer func() { err = errors.Join(err, rows.Close()) }()
	for rows.Next() {
		if err := each(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Samples calls each with the raw samples of every given result that has any.
// It gives what the samples view gives, many times faster. They last only for the call.
func (s *Store) Samples(ctx context.Context, resultIDs []int64, each func(resultID int64, samples []schema.Sample)) error {
	query := `SELECT result, divisor, coalesce(iterations, 0), per_round, numbers FROM sample_pack WHERE result IN ` + IDList(resultIDs)
	var id int64
	var p pack
	var samples []schema.Sample
	return s.Query(ctx, query, nil, func(rows *sql.Rows) (err error) {
		if err := rows.Scan(&id, &p.divisor, &p.iterations, &p.perRound, (*sql.RawBytes)(&p.numbers)); err != nil {
			return err
		}
		if samples, err = p.samples(samples); err != nil {
			return fmt.Errorf("%s: result %d: %w", s.path, id, err)
		}
		each(id, samples)
		return nil
	})
}

// IDList spells ids as the right side of an IN. There may be more of them than
// a statement can have parameters.
func IDList(ids []int64) string {
	if len(ids) == 0 {
		return "(NULL)"
	}
	words := make([]string, len(ids))
	for i, id := range ids {
		words[i] = strconv.FormatInt(id, 10)
	}
	return "(" + strings.Join(words, ",") + ")"
}
