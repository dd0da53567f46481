package query

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchdb/benchdb/internal/verdict"
)

// Gates lists what [Comparison.Gate] can fail on.
func Gates() []string { return []string{"regression", "inconclusive", "removed"} }

// Gate returns why c does not pass the named gates, or "". Any gate fails on a
// benchmark that now fails, and on a comparison of nothing.
func (c *Comparison) Gate(gates []string) string {
	if len(gates) == 0 {
		return ""
	}
	var reasons []string
	for i, v := range []verdict.Verdict{verdict.Regressed, verdict.Inconclusive, verdict.Removed} {
		if n := c.Count(v); n > 0 && slices.Contains(gates, Gates()[i]) {
			reasons = append(reasons, fmt.Sprint(n, " ", v))
		}
	}
	if i := slices.IndexFunc(c.Rows, func(r CompareRow) bool { return r.NewlyFailed }); i >= 0 {
		reasons = append(reasons, c.Rows[i].Name()+" now fails")
	}
	if !slices.ContainsFunc(c.Rows, CompareRow.Judged) {
		reasons = append(reasons, "nothing was compared")
	}
	return strings.Join(reasons, "; ")
}
