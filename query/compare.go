package query

import (
	"context"
	"errors"
	"fmt"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query/internal/compare"
	"github.com/benchdb/benchdb/query/internal/verdict"
	"github.com/benchdb/benchdb/schema"
)

// Side is one side of a comparison.
type Side struct {
	// Name picks stored runs, as run:ID, tag:K=V, a branch or a commit.
	Name string
	// Records, if not nil, are the side's runs, oldest first. Name is then only its label.
	Records []schema.Record
}

// UnknownSideError says that a side's name picks no stored run.
type UnknownSideError struct{ Name string }

func (e UnknownSideError) Error() string {
	return fmt.Sprintf("no stored run has %q as its commit, branch, run:ID or tag:K=V; "+
		"a revision such as HEAD needs Options.Repository, and a file must be read with collect.Read", e.Name)
}

func (s Side) prepare(f Filter) *compare.Side {
	if s.Records == nil {
		return compare.Named(s.Name)
	}
	return compare.FromRecords(s.Name, s.Records, f.series())
}

// CompareOptions vary a comparison.
type CompareOptions struct {
	// Thresholds replace [DefaultMinEffect] and stored directions. The last that matches a series wins.
	Thresholds []Threshold
	// Paired says that round i of each side ran back to back.
	Paired bool
	// Noise, if not 0, is the run-to-run noise of series with no history, as a fraction.
	Noise float64
	// Alpha, if not 0, replaces the 5% chance of a false verdict. Lower it if you compare again as rounds are added.
	Alpha float64
}

// Verdict is what is said of one series.
type Verdict string

// The verdicts.
const (
	Regressed    = Verdict(verdict.Regressed)
	Improved     = Verdict(verdict.Improved)
	Unchanged    = Verdict(verdict.Unchanged) // shown to be within the minimum effect
	Inconclusive = Verdict(verdict.Inconclusive)
	Added        = Verdict(verdict.Added)
	Removed      = Verdict(verdict.Removed)
	Failed       = Verdict(verdict.Failed)
)

// Comparison is two sides, series by series, with the largest changes first.
type Comparison struct {
	Base, New string
	Rows      []CompareRow
	Warnings  []string
}

// CompareRow is one series of a comparison.
type CompareRow struct {
	schema.Series
	Better  schema.Better
	Verdict Verdict
	// Note says why it failed, or what would settle it.
	Note            string
	BaseP50, NewP50 float64
	// CILow and CIHigh bound the 95% interval of Change.
	Change, CILow, CIHigh float64
	// SuiteChange is the median change of the series that share its metric.
	SuiteChange float64
	MinEffect   float64
	// Detectable is the smallest change that would have been found, nine times in ten; NaN if the noise is not known.
	Detectable float64
	// Method is "pairs", "duet" or "count" if the sides were measured for this comparison, and otherwise empty.
	Method string
	// Explanation names the functions that gained the most, if that was asked for.
	Explanation string
	// NoiseBasis is "exact", "pairs", "history", "given", "suite" or "rounds"; empty if the noise is not known.
	NoiseBasis string
	// BaseReplicates and NewReplicates count the independent rounds or runs.
	BaseReplicates, NewReplicates int
	// NewlyFailed says that it fails now, and did not before.
	NewlyFailed bool
}

// Judged reports whether both sides measured the series.
func (r CompareRow) Judged() bool { return r.BaseReplicates > 0 && r.NewReplicates > 0 }

// Count returns how many rows have the verdict.
func (c *Comparison) Count(v Verdict) int {
	n := 0
	for _, r := range c.Rows {
		if r.Verdict == v {
			n++
		}
	}
	return n
}

// Compare judges next against base. The database's history shows each series' noise between runs.
func (db *DB) Compare(ctx context.Context, base, next Side, f Filter, o CompareOptions) (*Comparison, error) {
	baseSide, nextSide := base.prepare(f), next.prepare(f)
	source := compare.Source{DB: db.read, Repo: db.repo, Filter: db.resolve(ctx, f)}
	history, err := source.Find(ctx, baseSide, nextSide)
	if unknown, ok := errors.AsType[compare.NoRunsError](err); ok {
		return nil, UnknownSideError(unknown)
	}
	if err != nil {
		return nil, err
	}
	return judge(ctx, baseSide, nextSide, history, o)
}

// Compare is like [DB.Compare] for two sides that hold their records, with no database and so no history.
func Compare(base, next Side, f Filter, o CompareOptions) (*Comparison, error) {
	for _, side := range []Side{base, next} {
		if side.Records == nil {
			return nil, fmt.Errorf("%q holds no records, and there is %w to find it in", side.Name, ErrNoDatabase)
		}
	}
	return judge(context.Background(), base.prepare(f), next.prepare(f), nil, o)
}

func judge(ctx context.Context, base, next *compare.Side, history *compare.History, o CompareOptions) (*Comparison, error) {
	thresholds, err := compileThresholds(o.Thresholds, DefaultMinEffect)
	if err != nil {
		return nil, err
	}
	if !(o.Noise >= 0 && o.Alpha >= 0 && o.Alpha < 1) {
		return nil, misuse.Errorf("noise must be a fraction from 0 up, and alpha one under 1")
	}
	judging := verdict.Options{Paired: o.Paired, Noise: o.Noise, Alpha: o.Alpha}
	rows, err := compare.Sides(ctx, base, next, history, compare.Options{Thresholds: thresholds.of, Options: judging})
	if err != nil {
		return nil, err
	}
	return &Comparison{
		Base: base.Name, New: next.Name, Rows: seq.Map(rows, newCompareRow), Warnings: compare.Warnings(base, next),
	}, nil
}

func newCompareRow(r *compare.Row) CompareRow {
	return CompareRow{
		Series: *r.Series, Better: r.Better, Verdict: Verdict(r.Verdict), Note: r.Note,
		BaseP50: r.BaseValue, NewP50: r.NewValue,
		Change: r.Change.Value, CILow: r.Change.Low, CIHigh: r.Change.High,
		SuiteChange: r.SuiteChange, MinEffect: r.MinEffect, Detectable: r.Detectable, NoiseBasis: string(r.Basis),
		BaseReplicates: r.BaseReplicates, NewReplicates: r.NewReplicates, NewlyFailed: r.NewlyFailed,
	}
}
