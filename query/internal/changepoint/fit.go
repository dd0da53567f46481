package changepoint

import (
	"math"

	"github.com/benchdb/benchdb/internal/stats"
)

// A penalty is what a part of the model must take off the residual sum of squares
// (RSS) to be kept, in units of the noise's variance times the log of the history's
// length. Schwarz's criterion charges 1 for each parameter. Benchmarks' noise has
// heavier tails than it assumes, so these charge 2.
const (
	stepPenalty  = 4.0 // a place and a level
	slopePenalty = 2.0

	// minPenalisedLength keeps the penalties from fading in a short history, whose variance is a rough guess.
	minPenalisedLength = 30
)

const (
	// minDrift is the fewest values that may have a slope. Fewer cannot tell it from a step.
	minDrift = 10

	// noisePercentile is the percentile of the gaps between neighbours that is heeded beside their
	// median. It sees a second mode that one run in nine falls into, and overlooks rarer outliers.
	noisePercentile = 80

	// minNoiseShare of the history's range stands in for the noise of a count that has
	// none, where rounding alone would otherwise earn boundaries.
	minNoiseShare = 1e-4

	// maxAutocorrelation keeps the long-run variance finite: at most 39 times the plain one.
	maxAutocorrelation = 0.95
)

// model fits a level or a line to any segment of a history in constant time.
// A segment is given by from and to, and holds the values from ≤ i < to.
type model struct {
	length int
	// centre is taken off every value, so that sums of squares keep their precision.
	centre float64
	// variance is of the noise in one value.
	variance float64
	// logLength scales the penalties.
	logLength float64

	// Prefix sums: entry i is the sum over the first i values x.
	sum        []float64 // of x
	sumSquares []float64 // of x²
	sumIndexed []float64 // of x times its index
	sumGaps    []float64 // of the squared gap from the value before
}

func newModel(values []float64) *model {
	filtered, deviation := withoutOutliers(values)
	n := len(values)
	m := &model{
		length:     n,
		centre:     stats.Median(values),
		variance:   deviation * deviation,
		logLength:  math.Log(float64(max(n, minPenalisedLength))),
		sum:        make([]float64, n+1),
		sumSquares: make([]float64, n+1),
		sumIndexed: make([]float64, n+1),
		sumGaps:    make([]float64, n+1),
	}
	previous := 0.0
	for i, value := range filtered {
		x := value - m.centre
		gap := x - previous
		m.sum[i+1] = m.sum[i] + x
		m.sumSquares[i+1] = m.sumSquares[i] + x*x
		m.sumIndexed[i+1] = m.sumIndexed[i] + float64(i)*x
		m.sumGaps[i+1] = m.sumGaps[i] + gap*gap
		previous = x
	}
	return m
}

// segment is the fit of some neighbouring values.
type segment struct {
	sloped      bool
	first, last float64 // the fit at its ends
	rss         float64
	variance    float64 // of its residuals
	squaredGaps float64 // the sum over its neighbouring values
}

// flatRSS returns what a segment's mean leaves unexplained.
func (m *model) flatRSS(from, to int) float64 {
	sum := m.sum[to] - m.sum[from]
	return max(0, m.sumSquares[to]-m.sumSquares[from]-sum*sum/float64(to-from))
}

// moments returns the sums for the regression of a segment's values y on their indices x, in its usual notation.
func (m *model) moments(from, to int) (sxx, sxy float64) {
	n := float64(to - from)
	meanIndex := float64(from+to-1) / 2
	sxx = n * (n*n - 1) / 12
	sxy = m.sumIndexed[to] - m.sumIndexed[from] - meanIndex*(m.sum[to]-m.sum[from])
	return sxx, sxy
}

// fit returns a segment's least squares line if its slope earns its penalty, else its mean.
func (m *model) fit(from, to int) segment {
	n := float64(to - from)
	mean := (m.sum[to] - m.sum[from]) / n
	s := segment{first: mean, last: mean, rss: m.flatRSS(from, to), squaredGaps: m.sumGaps[to] - m.sumGaps[from+1]}

	sxx, sxy := m.moments(from, to)
	slope := sxy / sxx
	explained := slope * slope * sxx
	lineRSS := max(0, s.rss-explained)

	penalty := slopePenalty * m.logLength * m.longRunVariance(lineRSS, s.squaredGaps, to-from)
	if n >= minDrift && explained > penalty {
		halfRise := slope * (n - 1) / 2
		s.sloped = true
		s.rss = lineRSS
		s.first, s.last = mean-halfRise, mean+halfRise
	}
	s.variance = s.rss / n
	return s
}

// longRunVariance returns the variance that counts for a mean of n residuals. On a
// shared machine the level wanders, so neighbours are alike and each tells less.
// For noise that is autoregressive of order 1, with correlation ρ, it is σ²(1+ρ)/(1−ρ).
func (m *model) longRunVariance(rss, squaredGaps float64, n int) float64 {
	rho := 0.0
	if rss > 0 {
		// The Durbin-Watson statistic is about 2(1−ρ). One standard error is taken
		// off the estimate, so that independent noise is seldom charged for.
		durbinWatson := squaredGaps / rss
		standardError := 1 / math.Sqrt(float64(n))
		rho = min(max(1-durbinWatson/2-standardError, 0), maxAutocorrelation)
	}
	variance := max(m.variance, rss/float64(n))
	return variance * (1 + rho) / (1 - rho)
}

// gainOverPenalty returns what a boundary at takes off the RSS of one segment from
// from to to, as a multiple of its penalty. Under 1, the boundary is not worth keeping.
func (m *model) gainOverPenalty(from, at, to int) float64 {
	left, right, whole := m.fit(from, at), m.fit(at, to), m.fit(from, to)
	splitRSS := left.rss + right.rss
	penalty := stepPenalty + left.penalty() + right.penalty() - whole.penalty()
	variance := m.longRunVariance(splitRSS, left.squaredGaps+right.squaredGaps, to-from)
	return (whole.rss - splitRSS) / (penalty * m.logLength * variance)
}

// penalty is what a segment is charged beyond its level.
func (s segment) penalty() float64 {
	if s.sloped {
		return slopePenalty
	}
	return 0
}

// cost is a segment's RSS with its penalty.
func (m *model) cost(from, to int) float64 {
	s := m.fit(from, to)
	return s.rss + s.penalty()*m.logLength*m.variance
}
