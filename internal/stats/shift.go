package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Error is a standard error, with the degrees of freedom that it was estimated on.
type Error struct{ SE, DF float64 }

// P returns the chance of a shift at least as large as d, either way, if there is none.
func (e Error) P(d float64) float64 {
	if d == 0 {
		return 1
	}
	if e.SE == 0 {
		return 0
	}
	return 2 * distuv.StudentsT{Sigma: 1, Nu: e.DF}.Survival(math.Abs(d)/e.SE)
}

// Margin returns half the width of the interval that misses with probability alpha.
func (e Error) Margin(alpha float64) float64 {
	if e.SE == 0 {
		return 0
	}
	return e.SE * TQuantile(1-alpha/2, e.DF)
}

// TrimmedMean returns the mean of two or more values without the lowest and
// highest fifth, and its error (Tukey and McLaughlin). A few wild values, which
// every benchmark has, move neither.
func TrimmedMean(xs []float64) (float64, Error) {
	sorted, cut := Sorted(xs), len(xs)/5
	if len(xs) < 8 { // too few to spare any, and still have a sound error
		cut = 0
	}
	kept := sorted[cut : len(xs)-cut]
	mean, h := stat.Mean(kept, nil), float64(len(kept))
	for i := range cut {
		sorted[i], sorted[len(xs)-1-i] = kept[0], kept[len(kept)-1]
	}
	return mean, Error{Stddev(sorted) * math.Sqrt(float64(len(xs)-1)/(h*(h-1))), h - 1}
}

// Difference returns the error of the difference of two groups' levels (Yuen's
// test). A group of one is taken to vary as the other does; two such give false.
func Difference(a, b []float64) (Error, bool) {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a) < 2 {
		return Error{}, false
	}
	_, ea := TrimmedMean(a)
	if len(b) < 2 {
		return Error{ea.SE * math.Sqrt(float64(len(a)+1)), ea.DF}, true
	}
	_, eb := TrimmedMean(b)
	va, vb := ea.SE*ea.SE, eb.SE*eb.SE
	if va+vb == 0 {
		return Error{0, ea.DF + eb.DF}, true
	}
	return Error{math.Sqrt(va + vb), (va + vb) * (va + vb) / (va*va/ea.DF + vb*vb/eb.DF)}, true
}

// scaleAt estimates the standard deviation of values around zero from the given percentile of their sizes.
func scaleAt(values []float64, p float64) float64 {
	sizes := make([]float64, len(values))
	for i, v := range values {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	return Percentile(sizes, p) / distuv.UnitNormal.Quantile(0.5+p/200)
}

// Spread is a standard deviation that half the values cannot move: the scaled
// median distance from the median.
func Spread(xs []float64) float64 {
	median, distances := Median(xs), make([]float64, len(xs))
	for i, x := range xs {
		distances[i] = x - median
	}
	return scaleAt(distances, 50)
}

// Jitter estimates the noise of one value in a sequence from the gaps between
// neighbours, so that a step counts as one odd gap and no more. Given enough
// gaps it also heeds the p-th percentile of them, which sees two-mode noise.
func Jitter(xs []float64, p float64) float64 {
	gaps := make([]float64, len(xs)-1)
	for i := range gaps {
		gaps[i] = (xs[i+1] - xs[i]) / math.Sqrt2
	}
	p = min(p, 100-300/float64(len(gaps))) // leaves room for two steps
	return max(scaleAt(gaps, 50), scaleAt(gaps, max(p, 50)))
}

// Discoveries marks the p-values that stay significant at alpha once corrected
// for how many there are (Benjamini and Hochberg). If nothing has changed, the
// chance of marking any is alpha.
func Discoveries(ps []float64, alpha float64) []bool {
	sorted, bar := Sorted(ps), -1.0
	for i, p := range sorted {
		if p <= alpha*float64(i+1)/float64(len(ps)) {
			bar = p
		}
	}
	marked := make([]bool, len(ps))
	for i, p := range ps {
		marked[i] = p <= bar
	}
	return marked
}
