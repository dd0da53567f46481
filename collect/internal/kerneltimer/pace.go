package kerneltimer

import "time"

// pace shrinks the budget when a run falls behind its total time, as where checks are slow and no timing settles early.
type pace struct {
	budget, total time.Duration
	// timings counts those that are still to come.
	timings int
	// granted is the sum of the budgets so far.
	granted time.Duration
}

// next returns the budget for each of the next so many timings.
func (p *pace) next(timings int, elapsed time.Duration) time.Duration {
	// Less would leave a slow impl too few rounds for an interval.
	const leastShare = 0.25
	budget := p.budget
	if p.total > 0 && p.granted > 0 && p.timings > 0 {
		costOfBudget := float64(elapsed) / float64(p.granted)
		affordable := time.Duration(float64(p.total-elapsed) / float64(p.timings) / costOfBudget)
		budget = min(budget, max(affordable, time.Duration(leastShare*float64(budget))))
	}
	p.timings -= timings
	p.granted += budget * time.Duration(timings)
	return budget
}
