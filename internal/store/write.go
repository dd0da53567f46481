package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
)

// Tx is a write transaction.
type Tx struct {
	tx                     *sql.Tx
	series, results, packs *inserter
	known                  map[int64]schema.Series // series that this transaction has stored
	lastResult             int64
}

// Write runs fn in one transaction: all of it is stored, or none.
func (s *Store) Write(ctx context.Context, fn func(*Tx) error) error {
	var fnErr error
	err := transact(ctx, s.db, func(tx *sql.Tx) error {
		t := &Tx{
			tx:      tx,
			known:   map[int64]schema.Series{},
			series:  newInserter(tx, "INSERT INTO series_row", 10, onSeriesConflict),
			results: newInserter(tx, "INSERT OR FAIL INTO result_row ("+resultColumns+")", 20, ""),
			packs:   newInserter(tx, "INSERT OR FAIL INTO sample_pack", 5, ""),
		}
		if err := tx.QueryRowContext(ctx, "SELECT coalesce(max(id), 0) FROM result_row").Scan(&t.lastResult); err != nil {
			return err
		}
		fnErr = fn(t)
		return fnErr
	})
	if fnErr != nil && code(fnErr) == 0 {
		return fnErr // the caller's own, not the database's
	}
	return s.explain(err)
}

// resultColumns leaves out the id, which is then one more than the largest. Were it
// named, or the conflict rule not FAIL, SQLite would copy every page that a statement
// changes to a journal of its own, in case that statement alone had to be undone.
const resultColumns = `run, series, started_at, better, status, note, n,
	min, p50, p90, p95, p99, max, mean, stddev, cv, stop_reason, flops, bytes, attrs`

// onSeriesConflict ignores a series that is there already. Should two series
// ever share a hash, it breaks a constraint instead of mixing their results.
const onSeriesConflict = `
	ON CONFLICT DO UPDATE SET machine = NULL
	WHERE (machine, benchmark, params, impl, threads, backend, device, metric, unit) IS NOT
	      (excluded.machine, excluded.benchmark, excluded.params, excluded.impl, excluded.threads,
	       excluded.backend, excluded.device, excluded.metric, excluded.unit)`

// AddRun stores run and sets its ID; it also sets UID and RecordedAt if they
// are empty. If a run with that UID is there already, it sets ID and StartedAt
// to that run's, stores nothing and reports false.
func (t *Tx) AddRun(ctx context.Context, run *schema.Run) (added bool, err error) {
	run.UID = cmp.Or(run.UID, uuid.NewString())
	var startedAt string
	err = t.tx.QueryRowContext(ctx, "SELECT id, started_at FROM run_row WHERE uid = ?", run.UID).Scan(&run.ID, &startedAt)
	if err == nil {
		run.StartedAt, err = time.Parse(time.RFC3339, startedAt)
		return false, err
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	if year := run.StartedAt.UTC().Year(); year <= 1 || year > 9999 {
		return false, fmt.Errorf("run time %s is out of range", run.StartedAt)
	}
	if run.RecordedAt.IsZero() {
		run.RecordedAt = time.Now()
	}
	return true, t.tx.QueryRowContext(ctx, `
		INSERT INTO run_row VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`,
		run.UID, schema.FormatTime(run.StartedAt), run.RecordedAt.UTC().Format(schema.RecordedLayout),
		run.Source, string(run.Status), run.Machine, orNull(run.Commit), orNull(schema.FormatTime(run.CommitTime)),
		orNull(run.Branch), run.Dirty, orNull(run.Subject), orNull(run.RepoURL), run.Excluded,
		run.Tags.JSON(), run.Env.JSON()).Scan(&run.ID)
}

// UpdateRun stores the status, environment and exclusion of a run that was added before.
func (t *Tx) UpdateRun(ctx context.Context, run *schema.Run) error {
	_, err := t.tx.ExecContext(ctx, "UPDATE run_row SET status = ?, env = ?, excluded = ? WHERE id = ?",
		string(run.Status), run.Env.JSON(), run.Excluded, run.ID)
	return err
}

// AddResults stores results under a run that was added before. They take its machine.
func (t *Tx) AddResults(ctx context.Context, run *schema.Run, results []schema.Result) error {
	order := make([]encoded, len(results))
	for i := range results {
		r := &results[i]
		r.Series = r.On(run.Machine)
		order[i] = encoded{Result: r, id: r.ID()}
	}
	// In id order, every index is walked once from front to back.
	slices.SortFunc(order, func(a, b encoded) int { return cmp.Compare(a.id, b.id) })
	startedAt := schema.FormatTime(run.StartedAt)
	rows, stop := make(chan []encoded, 4), make(chan struct{})
	defer close(stop)
	go func() { // another core summarises and packs while this one inserts
		defer close(rows)
		var buf []byte
		for batch := range slices.Chunk(order, batchRows) {
			for i := range batch {
				buf = batch[i].encode(buf)
			}
			select {
			case rows <- batch:
			case <-stop:
				return
			}
		}
	}()
	last := int64(-1)
	for batch := range rows {
		for i, e := range batch {
			if e.id == last {
				return fmt.Errorf("%s appears twice in one run", e.Name())
			}
			if err := t.addResult(ctx, run.ID, startedAt, e); err != nil {
				return err
			}
			last, batch[i].encoding = e.id, nil
		}
	}
	return errors.Join(t.series.flush(ctx), t.results.flush(ctx), t.packs.flush(ctx))
}

// encoded is a result on its way into rows.
type encoded struct {
	*schema.Result
	id int64 // its series'
	*encoding
}

type encoding struct {
	summary schema.Summary
	pack    pack
	numbers string
	finite  bool
}

func (e *encoded) encode(buf []byte) []byte {
	values := schema.Values(e.Samples)
	e.encoding = &encoding{summary: stats.Summarize(values), finite: !slices.ContainsFunc(values, func(x float64) bool { return !schema.Finite(x) })}
	if len(values) > 0 {
		e.pack = packSamples(e.Samples, buf)
		e.numbers, buf = string(e.pack.numbers), e.pack.numbers
	} else if e.Reported != nil {
		e.summary = *e.Reported
	}
	return buf
}

// maxKnown bounds the memory that a transaction spends on remembering series.
const maxKnown = 20000

func (t *Tx) addResult(ctx context.Context, runID int64, startedAt string, r encoded) error {
	seriesID, sum := r.id, r.summary
	if t.known[seriesID] != r.Series {
		if len(t.known) < maxKnown {
			t.known[seriesID] = r.Series
		}
		if err := t.series.add(ctx, seriesID, r.Machine, r.Benchmark, string(r.Params), orNull(r.Impl),
			orNull(int64(r.Threads)), orNull(r.Backend), orNull(r.Device), r.Metric, r.Unit); err != nil {
			return err
		}
	}
	if !r.finite {
		return fmt.Errorf("%s has a sample that is not a finite number", r.Name())
	}
	var attrs string
	if r.Attrs != nil {
		attrs = r.Attrs.JSON()
	}
	t.lastResult++
	if err := t.results.add(ctx, runID, seriesID, startedAt, orNull(string(r.Better)),
		string(r.Status), orNull(r.Note), int64(len(r.Samples)),
		figure(sum.Min), figure(sum.P50), figure(sum.P90), figure(sum.P95), figure(sum.P99), figure(sum.Max),
		figure(sum.Mean), figure(sum.Stddev), figure(sum.CV),
		orNull(r.StopReason), orNull(r.FLOPs), orNull(r.Bytes), orNull(attrs)); err != nil || len(r.Samples) == 0 {
		return err
	}
	return t.packs.add(ctx, t.lastResult, r.pack.divisor, orNull(r.pack.iterations), r.pack.perRound, r.numbers)
}
