//go:build unix

package ab

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

func testPlan(minPairs, maxPairs int) Plan {
	return Plan{MinPairs: minPairs, MaxPairs: maxPairs, Budget: time.Hour, Timeout: time.Minute, Progress: func(int, int, string) {}}
}

// scripted returns two sides that each log their name to the file "turns", and then run a
// shell line in which $n counts that side's executions from 1.
func scripted(t *testing.T, baseLine, nextLine string) (base, next *Side) {
	dir := t.TempDir()
	side := func(name, line string) *Side {
		script := "echo " + name + " >>turns; n=$(grep -c " + name + " turns); " + line
		return &Side{Command: harness.Command{Name: name, Job: proc.Job{Argv: proc.Shell(script), Dir: dir}}}
	}
	return side("a", baseLine), side("b", nextLine)
}

func mustRun(t *testing.T, p Plan, base, next *Side) *query.Comparison {
	t.Helper()
	c, err := p.Run(t.Context(), base, next)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

const steady = "echo BenchmarkX 1 100 ns/op"

func TestLooks_DoubleUpToTheLimit(t *testing.T) {
	if got, want := testPlan(8, 100).looks(), []int{8, 16, 32, 64, 100}; !slices.Equal(got, want) {
		t.Errorf("looks() = %v, want %v", got, want)
	}
}

func TestRun_SaysWhyItStopped(t *testing.T) {
	const noisy = "echo BenchmarkX 1 $((n % 2 * 100 + 50)) ns/op"
	outOfTime := testPlan(4, 16)
	outOfTime.Budget = 1
	for _, c := range []struct {
		plan    Plan
		next    string
		reason  string
		pairs   int
		verdict query.Verdict
	}{
		{testPlan(4, 16), "echo BenchmarkX 1 120 ns/op", "settled", 4, query.Regressed},
		{testPlan(4, 16), steady, "settled", 4, query.Unchanged},
		{testPlan(4, 6), noisy, "max_samples", 6, query.Inconclusive},
		{outOfTime, noisy, "budget", 2, query.Inconclusive},
	} {
		base, next := scripted(t, steady, c.next)

		row := mustRun(t, c.plan, base, next).Rows[0]

		if r := next.Results[0]; r.StopReason != c.reason || len(r.Samples) != c.pairs || row.Verdict != c.verdict {
			t.Errorf("%s: %s after %d pairs for %q, want %s after %d for %q",
				c.next, row.Verdict, len(r.Samples), r.StopReason, c.verdict, c.pairs, c.reason)
		}
	}
}

func TestRun_PutsBothOrdersInEveryTwoPairs(t *testing.T) {
	base, next := scripted(t, steady, steady)

	mustRun(t, testPlan(12, 12), base, next)

	log, _ := os.ReadFile(filepath.Join(base.Job.Dir, "turns"))
	turns := strings.Fields(string(log))
	if len(turns) != 24 {
		t.Fatalf("%d turns, want 24", len(turns))
	}
	for twoPairs := range slices.Chunk(turns, 4) {
		if order := strings.Join(twoPairs, ""); order != "abba" && order != "baab" {
			t.Errorf("two pairs ran as %s", order)
		}
	}
}

func TestRun_KeepsEachExecutionAsARoundButNoWarmUp(t *testing.T) {
	const twice = "echo BenchmarkX 1 $n ns/op; echo BenchmarkX 1 $n.5 ns/op"
	base, next := scripted(t, twice, twice)
	plan := testPlan(2, 2)
	plan.Warmup = 1

	mustRun(t, plan, base, next)

	got, want := schema.Rounds(base.Results[0].Samples), [][]float64{{2, 2.5}, {3, 3.5}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("rounds = %v, want %v", got, want)
	}
}

func TestRun_TimesACommandThatPrintsNoResults(t *testing.T) {
	base, next := scripted(t, "echo hello", "echo hello")

	c := mustRun(t, testPlan(2, 2), base, next)

	if len(c.Rows) != 1 || c.Rows[0].Metric != schema.MetricTime || !c.Rows[0].Judged() {
		t.Errorf("rows = %+v, want the wall time alone", c.Rows)
	}
	if !slices.ContainsFunc(base.Results, func(r schema.Result) bool { return r.Metric == schema.MetricUserTime }) {
		t.Error("the user time is not kept")
	}
}

func TestRun_StopsAtAFailureWithWholePairs(t *testing.T) {
	for line, note := range map[string]string{
		"[ $n -lt 3 ] || { echo broke >&2; exit 1; }; " + steady: "broke",
		"[ $n -lt 3 ] || exit 0; " + steady:                      "no longer holds results",
	} {
		base, next := scripted(t, steady, line)

		c := mustRun(t, testPlan(8, 8), base, next)

		if c.Rows[0].Verdict != query.Failed || !strings.Contains(c.Rows[0].Note, note) {
			t.Errorf("%s: first row %+v, want a failure for %q", line, c.Rows[0], note)
		}
		if a, b := len(base.Results[0].Samples), len(next.Results[0].Samples); a != 2 || b != 2 {
			t.Errorf("%s: the sides have %d and %d samples, want 2 each", line, a, b)
		}
	}
}

func TestRun_KeepsWholePairsWhenInterrupted(t *testing.T) {
	base, next := scripted(t, steady, steady)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	plan := testPlan(8, 8)
	plan.Progress = func(done, _ int, _ string) {
		if done == 3 {
			cancel()
		}
	}

	_, err := plan.Run(ctx, base, next)

	a, b := len(base.Results[0].Samples), len(next.Results[0].Samples)
	if !errors.Is(err, context.Canceled) || a != 3 || b != 3 || base.Status == schema.Complete {
		t.Errorf("Run() = %v with %d and %d samples and the status %q; want it cancelled with 3 each", err, a, b, base.Status)
	}
}
