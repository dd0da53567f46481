package stats

import (
	"math"
	"slices"
)

// Change is a place where a sequence shifted.
type Change struct {
	// At is the first value after a step. A drift runs from At to End.
	At, End int
	Drift   bool
	// Before and After are the levels on either side.
	Before, After float64
}

const (
	shortestStretch, shortestDrift = 3, 10
	// stepPenalty and slopePenalty, times the log of the length, are what a
	// boundary and a slope must explain to be kept, in units of the noise's variance.
	stepPenalty, slopePenalty = 4.0, 2.0
	outlierDeviations         = 3.5
)

// Changes finds the steps and drifts in a history that are larger than
// minEffect, a fraction.
//
// It replaces lone outliers, cuts the history into too many stretches, and then
// joins neighbours until every boundary earns its place. A stretch may be flat or
// sloped, so a drift is one stretch and not a staircase. Where what is left over
// wanders, as on a shared machine, the bar rises with it.
func Changes(values []float64, minEffect float64) []Change {
	if len(values) < 2*shortestStretch || Constant(values) {
		return nil
	}
	xs, restore := slices.Clone(values), func(x float64) float64 { return x }
	if slices.Min(values) > 0 {
		xs, restore = Logs(values), math.Exp
	}
	f := newFitter(xs)
	bounds := f.preferSteps(f.join(append(f.cut(nil, 0, len(xs)), len(xs))))
	var changes []Change
	report := func(c Change, before, after float64) {
		c.Before, c.After = restore(before+f.centre), restore(after+f.centre)
		if math.Abs(c.After-c.Before) > minEffect*math.Abs(c.Before) {
			changes = append(changes, c)
		}
	}
	var previous stretch
	for i, from := range bounds[:len(bounds)-1] {
		s := f.stretch(from, bounds[i+1])
		// Between two slopes, a boundary may be a mere bend.
		if jump := s.first - previous.last; i > 0 && (!s.sloped && !previous.sloped || jump*jump > 4*max(f.variance, s.noise, previous.noise)) {
			report(Change{At: from, End: from}, previous.last, s.first)
		}
		previous = s
		if s.sloped {
			report(Change{At: from, End: bounds[i+1] - 1, Drift: true}, s.first, s.last)
		}
	}
	return changes
}

// fitter fits a level or a line to any stretch of a sequence in constant time.
type fitter struct {
	centre, variance, logLength  float64
	sum, squares, weighted, gaps []float64 // running totals
}

func newFitter(xs []float64) *fitter {
	jitter := max(Jitter(xs, 80), 1e-4*(slices.Max(xs)-slices.Min(xs)))
	f := &fitter{centre: Median(xs), variance: jitter * jitter, logLength: math.Log(float64(max(len(xs), 30)))}
	f.sum = []float64{0}
	f.squares = []float64{0}
	f.weighted = []float64{0}
	f.gaps = []float64{0}
	last := 0.0
	for i, x := range xs {
		from := max(0, min(i-3, len(xs)-5))
		if local := Median(xs[from:min(len(xs), max(i+4, 5))]); math.Abs(x-local) > outlierDeviations*jitter && !inRun(xs, i, jitter) {
			x = local
		}
		x -= f.centre
		f.sum, f.squares = append(f.sum, f.sum[i]+x), append(f.squares, f.squares[i]+x*x)
		f.weighted = append(f.weighted, f.weighted[i]+float64(i)*x)
		f.gaps = append(f.gaps, f.gaps[i]+(x-last)*(x-last))
		last = x
	}
	return f
}

// inRun reports whether a value is one of the first or last three, and those agree.
// At the ends a median cannot tell a new level from outliers.
func inRun(xs []float64, i int, jitter float64) bool {
	end := xs[:shortestStretch]
	if i >= len(xs)-shortestStretch {
		end = xs[len(xs)-shortestStretch:]
	} else if i >= shortestStretch {
		return false
	}
	return slices.Max(end)-slices.Min(end) < outlierDeviations*jitter
}

type stretch struct {
	sloped      bool
	first, last float64 // the fit at its ends
	residue     float64 // the sum of squares that the fit leaves
	gaps        float64 // the same of the gaps between neighbours
	noise       float64 // the variance of what is left
}

func (f *fitter) flat(from, to int) float64 {
	sum := f.sum[to] - f.sum[from]
	return max(0, f.squares[to]-f.squares[from]-sum*sum/float64(to-from))
}

// wander returns the variance that counts for a mean of such residues: their
// own, times the factor for their correlation from one to the next.
func (f *fitter) wander(residue, gaps float64, n int) float64 {
	correlation := 0.0
	if residue > 0 {
		correlation = min(max(1-gaps/(2*residue)-1/math.Sqrt(float64(n)), 0), 0.95)
	}
	return max(f.variance, residue/float64(n)) * (1 + correlation) / (1 - correlation)
}

func (f *fitter) stretch(from, to int) stretch {
	n, middle := float64(to-from), float64(from+to-1)/2
	mean := (f.sum[to] - f.sum[from]) / n
	s := stretch{first: mean, last: mean, residue: f.flat(from, to), gaps: f.gaps[to] - f.gaps[from+1]}
	leverage := n * (n*n - 1) / 12
	slope := (f.weighted[to] - f.weighted[from] - middle*mean*n) / leverage
	explained := slope * slope * leverage
	left := max(0, s.residue-explained)
	if n >= shortestDrift && explained > slopePenalty*f.logLength*f.wander(left, s.gaps, to-from) {
		s.sloped = true
		s.residue = left
		s.first = mean - slope*(n-1)/2
		s.last = mean + slope*(n-1)/2
	}
	s.noise = s.residue / n
	return s
}

// bestStep returns where two levels fit a stretch best, and what they leave.
func (f *fitter) bestStep(from, to int) (best int, least float64) {
	least = math.Inf(1)
	for at := from + shortestStretch; at <= to-shortestStretch; at++ {
		if left := f.flat(from, at) + f.flat(at, to); left < least {
			best, least = at, left
		}
	}
	return best, least
}

// preferSteps cuts each sloped stretch that one step fits clearly better than its line does.
func (f *fitter) preferSteps(bounds []int) []int {
	for i := 1; i < len(bounds); i++ {
		s := f.stretch(bounds[i-1], bounds[i])
		if at, left := f.bestStep(bounds[i-1], bounds[i]); s.sloped && left < s.residue/2 {
			bounds = slices.Insert(bounds, i, at)
		}
	}
	return bounds
}

// cut appends the starts of many short, flat stretches.
func (f *fitter) cut(starts []int, from, to int) []int {
	best, least := f.bestStep(from, to)
	switch {
	case f.flat(from, to)-least > 6*f.variance:
	case to-from > 64: // a short excursion hides in a long stretch
		best = (from + to) / 2
	default:
		return append(starts, from)
	}
	return f.cut(f.cut(starts, from, best), best, to)
}

// worth returns what the boundary at explains, as a share of what it must.
func (f *fitter) worth(from, at, to int) float64 {
	left, right, whole := f.stretch(from, at), f.stretch(at, to), f.stretch(from, to)
	penalty := stepPenalty
	for _, s := range []stretch{left, right} {
		if s.sloped {
			penalty += slopePenalty
		}
	}
	if whole.sloped {
		penalty -= slopePenalty
	}
	residue := left.residue + right.residue
	return (whole.residue - residue) / (penalty * f.logLength * f.wander(residue, left.gaps+right.gaps, to-from))
}

// join drops the least worthy boundary, and moves its neighbours to their best places, until all are worthy.
func (f *fitter) join(bounds []int) []int {
	worths := slices.Repeat([]float64{math.Inf(1)}, len(bounds))
	rate := func(from, to int) {
		for i := max(from, 1); i <= min(to, len(bounds)-2); i++ {
			worths[i] = f.worth(bounds[i-1], bounds[i], bounds[i+1])
		}
	}
	for rate(0, len(bounds)); slices.Min(worths) < 1; {
		i := slices.Index(worths, slices.Min(worths))
		bounds, worths = slices.Delete(bounds, i, i+1), slices.Delete(worths, i, i+1)
		f.settle(bounds, i-1)
		f.settle(bounds, i)
		rate(i-2, i+1)
	}
	for i := range bounds {
		f.settle(bounds, i)
	}
	return bounds
}

func (f *fitter) settle(bounds []int, i int) {
	if i < 1 || i > len(bounds)-2 {
		return
	}
	const reach = 24
	least, near := math.Inf(1), bounds[i]
	for at := max(bounds[i-1]+shortestStretch, near-reach); at <= min(bounds[i+1]-shortestStretch, near+reach); at++ {
		cost := 0.0
		for _, s := range []stretch{f.stretch(bounds[i-1], at), f.stretch(at, bounds[i+1])} {
			cost += s.residue
			if s.sloped {
				cost += slopePenalty * f.logLength * f.variance
			}
		}
		if cost < least {
			bounds[i], least = at, cost
		}
	}
}
