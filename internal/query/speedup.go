package query

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/benchdb/benchdb/internal/kernels"
	"github.com/benchdb/benchdb/internal/schema"
	"github.com/benchdb/benchdb/internal/stats"
)

// Baseline picks, within a problem, the result that others are measured against.
type Baseline struct {
	Impl, Backend string
	Threads       int
	// Unfused measures each fused impl against its namesake.
	Unfused bool

	text string
}

// DefaultBaseline is the scalar impl at one thread.
func DefaultBaseline() Baseline { return Baseline{Impl: "scalar", text: "impl=scalar"} }

// ParseBaseline reads "unfused", or any of impl=, backend= and threads= joined by commas.
func ParseBaseline(text string) (Baseline, error) {
	b := Baseline{text: text, Unfused: text == "unfused"}
	for part := range strings.SplitSeq(text, ",") {
		key, value, _ := strings.Cut(part, "=")
		n, _ := strconv.Atoi(value)
		switch {
		case b.Unfused:
		case key == "impl" && value != "":
			b.Impl = value
		case key == "backend" && value != "":
			b.Backend = schema.CanonicalBackend(value)
		case key == "threads" && n > 0:
			b.Threads = n
		default:
			return b, schema.Usagef("bad baseline %q: want impl=NAME, backend=NAME or threads=N, joined by commas, or unfused", text)
		}
	}
	return b, nil
}

func (b Baseline) String() string { return b.text }

// pick returns the baseline of r among a problem's results, or nil. Of several
// that match it prefers r's own device, then (for an impl) the fewest threads,
// then the best.
func (b Baseline) pick(r *Result, problem []*Result) *Result {
	if b.Unfused {
		name, fused := strings.CutSuffix(r.Impl, kernels.FusedSuffix)
		if !fused {
			return nil
		}
		b = Baseline{Impl: name, Backend: r.Backend, Threads: r.Threads}
	}
	matches := slices.DeleteFunc(slices.Clone(problem), func(c *Result) bool {
		return b.Impl != "" && c.Impl != b.Impl || b.Backend != "" && c.Backend != b.Backend || b.Threads != 0 && c.Threads != b.Threads
	})
	if len(matches) == 0 {
		return nil
	}
	distance := func(c *Result) (d int) {
		if c.Backend != r.Backend || c.Device != r.Device {
			d = 1 << 30
		}
		if b.Impl != "" {
			return d + c.Threads
		}
		if b.Backend == "" && c.Impl != r.Impl { // threads alone asks how each impl scales
			d++
		}
		return d
	}
	return slices.MinFunc(matches, func(x, y *Result) int { return cmp.Or(distance(x)-distance(y), betterFirst(x, y)) })
}

// against returns the baseline of r, or nil if it has none or is of the baseline's own kind.
func (b Baseline) against(r *Result, problem []*Result) *Result {
	base := b.pick(r, problem)
	if base == r || b.Impl == "" && b.Threads == 0 && !b.Unfused && r.Backend == b.Backend {
		return nil
	}
	return base
}

// SpeedupRow is one result against its baseline.
type SpeedupRow struct {
	*Result
	Base    *Result
	Speedup stats.Estimate
}

// Efficiency maps a speedup from 1× to 5× onto 0 to 1.
func (r SpeedupRow) Efficiency() float64 { return min(max(r.Speedup.Value-1, 0), 4) / 4 }

// NoGain reports whether the result is not shown to be faster than its baseline.
func (r SpeedupRow) NoGain() bool { return r.Speedup.Value <= 1 || r.Speedup.Low <= 1 }

// withRivals returns f widened to every solution of its problems, so that a
// filter on the impl does not hide the baseline, and the ids of f's own series.
func (db DB) withRivals(ctx context.Context, f Filter) (Filter, map[int64]bool, error) {
	series, err := db.Series(ctx, f)
	wanted := make(map[int64]bool, len(series))
	for _, s := range series {
		wanted[s.ID] = true
	}
	f.Impls, f.Threads, f.Backends, f.Devices = nil, nil, nil, nil
	return f, wanted, err
}

// Speedup measures each series' newest result against its problem's baseline.
func (db DB) Speedup(ctx context.Context, f Filter, b Baseline) ([]SpeedupRow, error) {
	f, wanted, err := db.withRivals(ctx, f)
	if err != nil {
		return nil, err
	}
	problems, err := db.ranked(ctx, f)
	var rows []SpeedupRow
	for _, problem := range problems {
		for _, r := range problem {
			if base := b.against(r, problem); base != nil && wanted[r.ID] {
				rows = append(rows, SpeedupRow{r, base, advantage(r, base)})
			}
		}
	}
	return rows, err
}

// Narrow keeps the speedups under below, worst first, and then the top ones,
// best first. A zero leaves either step out.
func Narrow(rows []SpeedupRow, top int, below float64) []SpeedupRow {
	if top == 0 && below == 0 {
		return rows
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r SpeedupRow) bool { return !(r.Speedup.Value < cmp.Or(below, math.Inf(1))) })
	slices.SortStableFunc(rows, func(a, b SpeedupRow) int { return cmp.Compare(a.Speedup.Value, b.Speedup.Value) })
	if top > 0 {
		slices.Reverse(rows)
		rows = rows[:min(top, len(rows))]
	}
	return rows
}

// SpeedupSummary sums up many speedups.
type SpeedupSummary struct {
	Count         int
	Geomean, Mean float64
	Best, Worst   SpeedupRow
	// TimeSaved is what one operation of every row saves in all, in ns.
	TimeSaved float64
	// Coverage is the mean efficiency.
	Coverage float64
}

// Summarize sums up the rows that have a speedup, in one summary or none.
func Summarize(rows []SpeedupRow) []SpeedupSummary {
	rows = Narrow(rows, len(rows), 0)
	if len(rows) == 0 {
		return nil
	}
	s := SpeedupSummary{Count: len(rows), Best: rows[0], Worst: rows[len(rows)-1]}
	var speedups, efficiencies []float64
	for _, r := range rows {
		speedups, efficiencies = append(speedups, r.Speedup.Value), append(efficiencies, r.Efficiency())
		if r.Unit == schema.Nanoseconds {
			s.TimeSaved += r.Base.Typical() - r.Typical()
		}
	}
	if !slices.ContainsFunc(rows, func(r SpeedupRow) bool { return r.Unit == schema.Nanoseconds }) {
		s.TimeSaved = math.NaN()
	}
	s.Geomean, s.Mean, s.Coverage = stats.Geomean(speedups), stat.Mean(speedups, nil), stat.Mean(efficiencies, nil)
	return []SpeedupSummary{s}
}
