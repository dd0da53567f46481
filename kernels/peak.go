package kernels

import "github.com/benchdb/benchdb/internal/vocab"

// PeakSteps is the number of multiply-adds that peak_fma makes for each element.
const PeakSteps = 4096

// peakOps lists the ops that measure a device's ceilings.
func peakOps() []*builtin {
	peakCopy := elementwise(vocab.PeakCopy, 1, 0, func(a, _ float64) float64 { return a })
	// Each step adds 1/1024 in a register, so the answer shows that all were made.
	peakFMA := elementwise(vocab.PeakFMA, 1, 1, func(a, _ float64) float64 { return a + PeakSteps/1024 })
	plain := peakFMA.spec
	peakFMA.spec = func(s Shape) Spec {
		spec := plain(s)
		spec.FLOPs *= 2 * PeakSteps
		return spec
	}
	peakFMA.hard, peakCopy.hard = nil, nil
	return []*builtin{peakFMA, peakCopy}
}
