package present

import (
	"slices"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Fastest lays out the winners.
func Fastest(rows seq.Stream[query.FastestRow]) *table.Table {
	type row = query.FastestRow
	of := func(r row) schema.Series { return r.Series }
	second := func(name string, cell func(*query.Result) table.Cell) table.Column[row] {
		return key(name, func(r row) table.Cell {
			if r.RunnerUp == nil {
				return table.Cell{}
			}
			return cell(r.RunnerUp)
		})
	}
	runnerUp := extra("", "runner-up", 1, func(r row) table.Cell {
		if r.RunnerUp == nil {
			return table.Cell{}
		}
		other := r.RunnerUp.Series
		if other.Backend == r.Backend {
			other.Backend = ""
		}
		if other.Threads == 1 && other.Impl == r.Impl && r.Threads > 1 { // or it would seem to be the winner itself
			return table.Text(other.ImplName() + " ×1")
		}
		return table.Text(other.ImplName())
	})
	against := func(baseline string) table.Column[row] {
		return extra("", "vs "+baseline, 0, func(r row) table.Cell {
			if r.Baseline != baseline {
				return table.Cell{}
			}
			return table.Number(r.Speedup, table.Times)
		})
	}
	columns := slices.Concat(
		problemColumns(of), solutionColumns(of, header{Title: "winner", Optional: true}),
		runColumns(func(r row) *schema.Run { return r.Run }),
		[]table.Column[row]{
			both("p50", "p50", func(r row) table.Cell { return table.Number(r.Typical(), r.Unit) }),
			key("statistic", func(r row) table.Cell { return table.Text(r.Statistic()) }),
			extra("gflops", "GFLOP/s", 2, func(r row) table.Cell { return table.Number(r.GFLOPs, "") }),
			key("speedup", func(r row) table.Cell { return table.Number(r.Speedup, table.Times) }),
			against(vocab.Scalar), against(vocab.Reference),
			runnerUp,
			second("runner_up", func(r *query.Result) table.Cell { return table.Text(r.Impl) }),
			second("runner_up_threads", func(r *query.Result) table.Cell { return table.Positive(r.Threads) }),
			second("runner_up_backend", func(r *query.Result) table.Cell { return table.Text(r.Backend) }),
			second("runner_up_run_id", func(r *query.Result) table.Cell { return table.Positive(r.Run.ID) }),
			second("runner_up_p50", func(r *query.Result) table.Cell { return table.Number(r.Typical(), r.Unit) }),
			extra("margin", "margin", 0, func(r row) table.Cell {
				cell := table.Number(r.Margin, table.Change)
				switch {
				case r.Tie == nil:
					return cell.As(cell.String() + "?")
				case *r.Tie:
					return cell.As("tie")
				case AcrossRuns(r):
					return cell.As(cell.String() + "*")
				}
				return cell
			}),
			key("tie", func(r row) table.Cell { return table.Bool(r.Tie) }),
			key("baseline", func(r row) table.Cell { return table.Text(r.Baseline) }),
			extra("settings", "settings", 0, func(r row) table.Cell { return table.Text(r.Attrs.Settings.String()) }),
		})
	var t *table.Table
	t = table.New("Fastest", columns, seq.Expand(rows, func(r row) []row {
		if r.Tie == nil {
			t.Note("? marks a margin that may be noise: one of the two has no spread to judge it by.")
		} else if !*r.Tie && AcrossRuns(r) {
			t.Note("* marks a margin between two runs, so it may be the machine's. To be sure, measure both impls in one.")
		}
		return []row{r}
	}))
	return t
}

// AcrossRuns reports whether a winner and its runner-up were measured apart. Their intervals know nothing of how runs differ.
func AcrossRuns(r query.FastestRow) bool { return r.RunnerUp != nil && r.RunnerUp.Run.ID != r.Run.ID }

// Leads says in words who won each problem, and by how much.
func Leads(rows []query.FastestRow) []string {
	var lines []string
	for _, r := range rows {
		if r.RunnerUp == nil {
			continue
		}
		line := r.ImplName() + " is " + table.Format(r.Margin+1, table.Times) + " as fast as " + r.RunnerUp.ImplName()
		if r.Tie == nil || *r.Tie {
			line = r.ImplName() + " and " + r.RunnerUp.ImplName() + " cannot be told apart"
		}
		lines = append(lines, r.ProblemName()+": "+line+".")
	}
	return lines
}
