package compare

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/query/internal/verdict"
)

// part is one machine's share of a comparison.
type part struct {
	// base and next are all of one machine, or empty.
	base, next []*read.Series

	baseDoubts, nextDoubts []doubt
	rows                   []*Row
	// judged are the rows that wait for a verdict, each with its evidence.
	judged   []*Row
	evidence []verdict.Evidence
}

// split divides the sides' series so that those which may match are in one part.
func split(base, next *Side, m matching) []*part {
	var parts []*part
	byMachine := map[string]*part{}
	partOf := func(series []*read.Series) *part {
		machine := m.key(series[0]).Machine
		if byMachine[machine] == nil {
			byMachine[machine] = new(part)
			parts = append(parts, byMachine[machine])
		}
		return byMachine[machine]
	}
	machineOf := func(s *read.Series) string { return s.Machine }
	for series := range seq.Neighbours(base.series, machineOf) {
		p := partOf(series)
		p.base = append(p.base, series...)
	}
	for series := range seq.Neighbours(next.series, machineOf) {
		p := partOf(series)
		p.next = append(p.next, series...)
	}
	return parts
}

// measurements are all that a part is weighed on.
type measurements struct {
	base, next []*measured
	histories  map[int64][]float64
}

func (part *part) read(ctx context.Context, base, next *Side, history *History, rules Rules) (measurements, error) {
	var m measurements
	var tasks errgroup.Group
	tasks.Go(func() (err error) {
		m.base, err = base.measure(ctx, part.base, rules)
		return err
	})
	tasks.Go(func() (err error) {
		m.next, err = next.measure(ctx, part.next, rules)
		return err
	})
	tasks.Go(func() (err error) {
		m.histories, err = history.of(ctx, part.base, rules)
		return err
	})
	err := tasks.Wait()
	m.base, m.next = commits.WithoutRetried(m.base, (*measured).outcome), commits.WithoutRetried(m.next, (*measured).outcome)
	part.baseDoubts, part.nextDoubts = doubtsOf(m.base), doubtsOf(m.next)
	return m, err
}
