package charts

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

const (
	cardItems = 5
	// A median whose interval reaches further than this is too noisy to trust.
	noisyReach = 0.1
)

func newCard[T any](title string, rows []T, describe func(T) item) card {
	c := card{Title: title}
	for _, row := range seq.First(rows, cardItems) {
		c.Items = append(c.Items, describe(row))
	}
	if len(rows) > cardItems {
		c.Title += fmt.Sprintf(" (%d of %d)", cardItems, len(rows))
	}
	return c
}

// cards answers the first questions. One with nothing to say is left out.
func (r *report) cards() []card {
	ranked := seq.Keep(r.speedups, func(s query.SpeedupRow) bool { return schema.Finite(s.Speedup) })
	slices.SortStableFunc(ranked, func(a, b query.SpeedupRow) int { return cmp.Compare(b.Speedup, a.Speedup) })
	worst := slices.Clone(ranked[(len(ranked)+1)/2:])
	slices.Reverse(worst)
	speedup := func(s query.SpeedupRow) item {
		return item{Facet: facetOf(s.Series), Name: s.ProblemName(), Detail: s.ImplName(), Value: table.Format(s.Speedup, table.Times)}
	}
	reach := func(r query.StatsRow) float64 { return present.Reach(r.Result) }
	noisy := seq.Keep(r.rows, func(r query.StatsRow) bool { return r.Ranked && reach(r) > noisyReach })
	slices.SortStableFunc(noisy, func(a, b query.StatsRow) int { return cmp.Compare(reach(b), reach(a)) })
	return seq.Keep([]card{
		r.lately("Regressed lately", query.Regressed), r.lately("Improved lately", query.Improved), r.winners(),
		newCard("Best speedups", seq.First(ranked[:(len(ranked)+1)/2], cardItems), speedup), newCard("Worst speedups", seq.First(worst, cardItems), speedup),
		newCard("Too noisy to trust", noisy, func(r query.StatsRow) item {
			return item{Facet: facetOf(r.Series), Name: r.Name(), Detail: "CV " + table.Format(r.CV, table.Percent), Value: "±" + table.Format(reach(r), table.Percent)}
		}),
	}, func(c card) bool { return len(c.Items) > 0 })
}

func (r *report) lately(title string, v query.Verdict) card {
	changes := seq.Keep(r.changes, func(c query.ChangeRow) bool {
		return c.Recent && c.Verdict == v && c.Recovered == nil && c.Accept == nil
	})
	slices.SortStableFunc(changes, func(a, b query.ChangeRow) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
	return newCard(title, changes, func(c query.ChangeRow) item {
		return item{
			Facet: facetOf(c.Series), Name: c.Name(), Value: table.Format(c.Change, table.Change), Tone: string(v),
			Detail: string(c.Kind) + " from " + present.Place(c.Run) + " " + c.Run.Subject, Link: commitLink(c.Run),
		}
	})
}

// contested returns the winners that had a rival.
func (r *report) contested() []query.FastestRow {
	return seq.Keep(r.fastest, func(r query.FastestRow) bool { return r.RunnerUp != nil })
}

// winners names the impls that win most often on each backend.
func (r *report) winners() card {
	var items []item
	for _, backend := range seq.GroupBy(r.contested(), func(r query.FastestRow) [2]string { return [2]string{r.Machine, r.Backend} }) {
		wins := seq.GroupBy(backend, func(r query.FastestRow) string { return r.ImplName() })
		slices.SortStableFunc(wins, func(a, b []query.FastestRow) int { return len(b) - len(a) })
		for _, won := range seq.First(wins, 2) {
			items = append(items, item{
				Facet: facetOf(won[0].Series), Name: won[0].ImplName(), Detail: won[0].Backend + " " + cmp.Or(won[0].Device, won[0].Machine),
				Value: fmt.Sprintf("wins %d of %d", len(won), len(backend)),
			})
		}
	}
	return card{"Fastest per backend", seq.First(items, 2*cardItems)}
}
