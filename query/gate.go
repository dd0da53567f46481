package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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
	if !c.judgesEverySide() {
		reasons = append(reasons, "nothing was compared")
	}
	return strings.Join(reasons, "; ")
}

// judgesEverySide reports whether each new side has a series that the base measured too.
func (c *Comparison) judgesEverySide() bool {
	judged := map[string]bool{} // by side
	for i := range c.Rows {
		r := &c.Rows[i]
		judged[r.Side] = judged[r.Side] || r.Judged()
	}
	return len(judged) >= max(1, c.sides) && !slices.Contains(slices.Collect(maps.Values(judged)), false)
}
