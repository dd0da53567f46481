package cpu

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/internal/stats"
	"github.com/benchdb/benchdb/internal/test/kernelstest"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels"
)

// BenchmarkCeilings reports a kernel's rate as a share of its yardstick's. The
// two take turns, so that a machine's swings in speed fall on both.
func BenchmarkCeilings(b *testing.B) {
	pairs := [][2]string{}
	for _, n := range []int{1 << 10, 1 << 14, 1 << 18, 1 << 24} { // equal footprints, from 24 KiB to 384 MiB
		copying := fmt.Sprint("peak_copy ", 3*n)
		pairs = append(pairs, [2]string{fmt.Sprint("relu ", 3*n), copying}, [2]string{fmt.Sprint("add ", 2*n), copying})
	}
	for _, shape := range []string{"256x256", "512x512", "1024x1024", "2048x2048"} {
		pairs = append(pairs, [2]string{"matmul " + shape, "peak_fma 6144"})
	}
	for _, shape := range []string{"1x8x128x64", "1x8x512x64", "1x32x512x128"} {
		pairs = append(pairs, [2]string{"attention " + shape, "matmul 1024x1024"})
	}
	for _, impl := range Impls(nil) {
		if impl.Unavailable != "" || !slices.Contains(impl.Ops, vocab.PeakFMA) {
			continue
		}
		for _, pair := range pairs {
			b.Run(fmt.Sprintf("%s/threads=%d/%s", impl.Name, impl.Threads, pair[0]), func(b *testing.B) {
				byBytes := strings.HasPrefix(pair[1], vocab.PeakCopy)
				kernel, yardstick := rate(b, impl, pair[0], byBytes), rate(b, impl, pair[1], byBytes)
				var shares []float64
				for b.Loop() {
					shares = append(shares, kernel()/yardstick())
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(stats.Median(shares), "share")
			})
		}
	}
}

// rate returns a function that measures FLOPs or bytes a second for a few milliseconds, after a warm-up.
func rate(b *testing.B, impl kernels.Impl, name string, byBytes bool) func() float64 {
	op, shape, _ := strings.Cut(name, " ")
	p := kernelstest.Problem(b, kernelstest.Cases(b, op, shape)[0])
	instance, err := impl.Prepare(b.Context(), p)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(instance.Close)
	work := p.Spec.FLOPs
	if byBytes {
		work = p.Spec.Bytes
	}
	n := 1 + int(4e8/work)
	return func() float64 {
		_, _ = instance.Run(b.Context(), "time", n/4)
		reading, _ := instance.Run(b.Context(), "time", n)
		return work * float64(n) / reading.Elapsed.Seconds()
	}
}
