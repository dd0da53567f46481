package charts

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"

	"github.com/benchdb/benchdb/internal/git"
	"github.com/benchdb/benchdb/internal/order"
	"github.com/benchdb/benchdb/internal/present"
	"github.com/benchdb/benchdb/internal/runenv"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/table"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// ReportOptions vary [WriteReport].
type ReportOptions struct {
	// Thresholds say which changes are shown, as in [query.ChangesOptions].
	Thresholds []query.Threshold
}

// WriteReport asks db about the results that match f, and writes the page of its answers.
func WriteReport(ctx context.Context, w io.Writer, db *query.DB, f query.Filter, o ReportOptions) error {
	r := &report{palette: palette{}, runs: map[int]*schema.Run{}}
	if err := r.gather(ctx, db, f, o); err != nil {
		return err
	}
	p := &page{Title: "Performance report", Cards: r.cards(), Runs: map[int]runInfo{}}
	p.Lead = present.Count(len(r.rows), "series") + " in " + present.Count(r.runCount, "run") + "."
	if r.more {
		p.Lead = "More than " + p.Lead
	}
	if len(r.rows) > maxSeriesShown {
		const tooMany = "Only the first %d series have charts and rows, and the first %d count in the cards; " +
			"narrow the report with --benchmark, --machine or --metric."
		p.Warnings = append(p.Warnings, fmt.Sprintf(tooMany, maxSeriesShown, maxSeriesSummed))
	}
	r.addSections(p)
	if err := r.describeRuns(ctx, db, p); err != nil {
		return err
	}
	return p.write(w)
}

const (
	aboutTrends = "The median by commit. The band runs from the least sample to the 90th percentile, " +
		"and a dashed line marks a change. Drag the bar to zoom; click a point to open its commit."
	aboutChanges = "Where a series' history stepped or drifted; a suite is most of a machine's series at once. " +
		"Those that ended last come first."
	aboutEnergy  = "Joules for one operation: the whole device's or package's draw, idle power included."
	aboutSamples = "Each series' newest samples in the order taken, with every other round hollow, " +
		"and their distribution. Drift and two modes show here."
)

func (r *report) addSections(p *page) {
	rows := seq.First(r.rows, maxSeriesShown)
	winners := seq.First(r.contested(), maxSeriesShown)
	speedups := seq.First(r.speedups, maxSeriesShown)
	energy := seq.Keep(rows, func(r query.StatsRow) bool { return r.Unit == schema.Joules && r.Ranked })

	p.add("Trends", aboutTrends, nil, r.trends...)
	p.add("Speedup trends", "Each impl against scalar at the same commit.", nil, r.gains...)
	p.add("Changes", aboutChanges, present.Changes(seq.Of(r.changes), table.HTML))
	p.add("Notes", "The notes and accepted regressions of benchdb.toml.", present.Notes(r.notes))
	p.add("Fastest", "The winner of each problem on each backend.", present.Fastest(seq.Of(winners)))
	p.add("Speedup", "", present.Speedup(seq.Of(speedups), query.DefaultBaseline), heatMaps(r.speedups)...)
	p.add("Backends", "", nil, slices.Concat(r.rooflines(rows), r.scaling(rows))...)
	p.add("Energy", aboutEnergy, present.Stats(seq.Of(energy), nil, table.HTML))
	p.add("LLM matrix", "", present.Matrix(r.matrix))
	p.add("Raw samples", aboutSamples, nil, r.sampleCards...)
	p.add("All results", "Each series' newest result.", present.Stats(seq.Of(rows), nil, table.HTML))
	p.add("Environment", "Of each machine's newest run.", present.Environments(r.newestRuns()))
}

// newestRuns returns each machine's.
func (r *report) newestRuns() []*schema.Run {
	runs := seq.Map(r.rows, func(row query.StatsRow) *schema.Run { return row.Run })
	byMachine := seq.GroupBy(runs, func(run *schema.Run) string { return run.Machine })
	return seq.Map(byMachine, func(runs []*schema.Run) *schema.Run { return slices.MaxFunc(runs, order.Runs) })
}

// commitLink returns the web page of a run's commit, or "".
func commitLink(run *schema.Run) string {
	repo := git.WebURL(run.RepoURL)
	if repo == "" || run.Commit == "" {
		return ""
	}
	return repo + "/commit/" + url.PathEscape(run.Commit)
}

// describeRuns fills in what tooltips say of runs.
func (r *report) describeRuns(ctx context.Context, db *query.DB, p *page) error {
	envs := map[string]int{}
	for places := range slices.Chunk(slices.Sorted(maps.Keys(r.runs)), 1000) {
		var ids []int64
		for _, place := range places {
			ids = append(ids, r.runs[place].ID)
		}
		full, err := db.RunsByID(ctx, ids)
		if err != nil {
			return err
		}
		for _, place := range places {
			run := cmp.Or(full[r.runs[place].ID], r.runs[place])
			env := runenv.Steady(run.Env).String()
			if _, seen := envs[env]; !seen {
				envs[env], p.Envs = len(p.Envs), append(p.Envs, env)
			}
			p.Runs[place] = runInfo{
				Name: present.Place(run), Date: run.StartedAt.UTC().Format("2006-01-02 15:04 UTC"),
				Subject: run.Subject, Link: commitLink(run), Env: envs[env],
			}
		}
	}
	return nil
}
