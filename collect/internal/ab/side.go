package ab

import (
	"context"
	"time"

	"github.com/benchdb/benchdb/collect/internal/harness"
	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query"
	"github.com/benchdb/benchdb/schema"
)

// Side is one command, with the run that its results go into.
type Side struct {
	schema.Record
	harness.Command
	// JoinsHistory reports whether imports are stored under a machine that its output names. The run then goes
	// beside them. It is nil unless the commit that the side measures is known.
	JoinsHistory func(machine string) bool

	rounds sampler.Rounds
}

// side returns what is compared. What a timed command took besides wall time is
// stored, but would never settle, so it is left out unless f asks for it.
func (s *Side) side(f query.Filter) query.Side {
	record := s.Record
	if s.Timed && len(f.Metrics) == 0 {
		record.Results = seq.Keep(s.Results, func(r schema.Result) bool { return r.Metric == schema.MetricTime })
	}
	return query.Side{Name: s.Name, Records: []schema.Record{record}}
}

func (s *Side) finish(reason string) {
	s.Status = schema.Complete
	for i := range s.Results {
		s.Results[i].StopReason = reason
	}
}

func (s *Side) execute(ctx context.Context, timeout time.Duration) []schema.Result {
	results, machine := s.Execute(ctx, timeout)
	if machine != "" && machine != s.Machine && s.JoinsHistory != nil && s.JoinsHistory(machine) {
		s.Machine = machine
	}
	return results
}

func (s *Side) keep(results []schema.Result, round int) {
	s.rounds.Add(results, round)
	s.Results = s.rounds.Results
}
