package query

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/schema"
)

// Series is a stored series.
type Series struct {
	schema.Series
	ID int64
}

// Series returns the series that match f, in the order of tables.
func (db DB) Series(ctx context.Context, f Filter) ([]*Series, error) {
	return db.seriesWhere(ctx, all(db.seriesConditions(f)))
}

func (db DB) seriesWhere(ctx context.Context, c clause) ([]*Series, error) {
	var list []*Series
	err := db.Query(ctx, `
		SELECT s.series_id, s.machine, s.benchmark, s.params, s.impl, coalesce(s.threads, 0), s.backend, s.device, s.metric, s.unit
		FROM series s WHERE `+c.sql, c.args, func(rows *sql.Rows) error {
		s := new(Series)
		list = append(list, s)
		return rows.Scan(&s.ID, &s.Machine, &s.Benchmark, (*text)(&s.Params), (*text)(&s.Impl), &s.Threads,
			(*text)(&s.Backend), (*text)(&s.Device), &s.Metric, &s.Unit)
	})
	slices.SortFunc(list, func(a, b *Series) int { return CompareSeries(&a.Series, &b.Series) })
	return list, err
}

// CompareSeries orders series so that each problem's are together: numbers by
// size, time before other metrics, and the baseline impl first.
func CompareSeries(a, b *schema.Series) int {
	if c := cmp.Or(strings.Compare(a.Machine, b.Machine), natural(a.Benchmark, b.Benchmark)); c != 0 {
		return c
	}
	return cmp.Or(natural(string(a.Params), string(b.Params)), leading(schema.MetricTime, a.Metric, b.Metric),
		strings.Compare(a.Unit, b.Unit), leading("cpu", a.Backend, b.Backend), natural(a.Device, b.Device),
		leading("scalar", a.Impl, b.Impl), a.Threads-b.Threads)
}

func leading(first, a, b string) int {
	switch {
	case a == b:
		return 0
	case a == first:
		return -1
	case b == first:
		return 1
	}
	return natural(a, b)
}

// natural compares text with each run of digits taken as a number.
func natural(a, b string) int {
	i := 0
	for i < len(a) && i < len(b) && a[i] == b[i] {
		i++
	}
	digits := func(s string) int { return len(s) - len(strings.TrimLeft(s, "0123456789")) }
	inNumber := i > 0 && digits(a[i-1:i]) > 0
	if da, db := digits(a[i:]), digits(b[i:]); da != db && (inNumber || da > 0 && db > 0) {
		return da - db
	}
	return strings.Compare(a[i:], b[i:])
}

// runsOf cuts a list that is in the order of tables wherever key changes.
func runsOf[T any, K comparable](list []T, key func(T) K) [][]T {
	var groups [][]T
	for start := 0; start < len(list); {
		end, k := start+1, key(list[start])
		for end < len(list) && key(list[end]) == k {
			end++
		}
		groups, start = append(groups, list[start:end]), end
	}
	return groups
}

// benchmarkOf is a problem without regard to its metric.
func benchmarkOf(s *Series) schema.Series {
	return schema.Series{Machine: s.Machine, Benchmark: s.Benchmark, Params: s.Params}
}

// Primary keeps each benchmark's time, or all its metrics if it has no time.
// It keeps everything if f names metrics.
func Primary(f Filter, list []*Series) []*Series {
	if len(f.Metrics) > 0 {
		return list
	}
	var kept []*Series
	for _, group := range runsOf(list, benchmarkOf) {
		timed := group[0].Metric == schema.MetricTime
		for _, s := range group {
			if !timed || s.Metric == schema.MetricTime {
				kept = append(kept, s)
			}
		}
	}
	return kept
}

func seriesIDs(list []*Series) []int64 {
	ids := make([]int64, len(list))
	for i, s := range list {
		ids[i] = s.ID
	}
	return ids
}
