package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/seq"
)

// Gate returns why c does not pass a gate that fails on the given verdicts, or "". With
// none given it fails on [Regressed], which may also be spelled "regression", as in --fail-on.
// A limit that is not kept counts as that. Every gate also fails on a benchmark that now fails, on a comparison of nothing, and on
// a word that is no verdict.
func (c *Comparison) Gate(failOn ...Verdict) string {
	verdicts := []Verdict{Regressed, Improved, Unchanged, Inconclusive, Added, Removed, Failed}
	failing := map[Verdict]bool{Regressed: len(failOn) == 0}
	var reasons []string
	for _, v := range failOn {
		if v == "regression" {
			v = Regressed
		}
		failing[v] = true
		if !slices.Contains(verdicts, v) {
			reasons = append(reasons, fmt.Sprintf("%q is no verdict", v))
		}
	}
	for _, v := range verdicts {
		if n := c.Count(v); n > 0 && failing[v] {
			reasons = append(reasons, fmt.Sprint(n, " ", v))
		}
	}
	if len(c.Breaches) > 0 && failing[Regressed] {
		reasons = append(reasons, c.Breaches[0].Name()+" does not keep its limit")
	}
	if i := slices.IndexFunc(c.Rows, func(r CompareRow) bool { return r.NewlyFailed }); i >= 0 {
		reasons = append(reasons, c.Rows[i].Name()+" now fails")
	}
	judged := map[string]bool{} // by side
	for i := range c.Rows {
		judged[c.Rows[i].Side] = judged[c.Rows[i].Side] || c.Rows[i].Judged()
	}
	if len(judged) < max(1, c.sides) || slices.Contains(slices.Collect(maps.Values(judged)), false) {
		reasons = append(reasons, "nothing was compared")
	}
	return strings.Join(reasons, "; ")
}

// Join returns comparisons of several sides with one base as one. Each row's Side says whose it is.
func Join(comparisons ...*Comparison) *Comparison {
	if len(comparisons) == 1 { // which spares a copy of a fleet's rows
		return comparisons[0]
	}
	joined := &Comparison{}
	var names []string
	for _, c := range comparisons {
		joined.Base, names = c.Base, append(names, c.New)
		joined.Rows = append(joined.Rows, c.Rows...)
		joined.Breaches = append(joined.Breaches, c.Breaches...)
		joined.Taken = appendNew(joined.Taken, c.Taken)
		joined.Warnings = appendNew(joined.Warnings, c.Warnings)
	}
	joined.New, joined.sides = strings.Join(names, ", "), len(seq.Set(names))
	return joined
}

func appendNew(lines, more []string) []string {
	return append(lines, seq.Keep(more, func(line string) bool { return !slices.Contains(lines, line) })...)
}
