package kerneltimer

import (
	"context"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/schema"
)

// zeros is an op whose answer is two zeros, and which claims enough FLOPs to be tried at smaller shapes first.
func zeros() kernels.Case {
	return kernels.Case{Shape: kernels.Shape{1000}, Op: &kernels.Op{
		Name: "zeros",
		Spec: func(c kernels.Case) kernels.Spec {
			return kernels.Spec{Outputs: kernels.Layouts(twoZeros()), FLOPs: 1e6 * float64(c.Shape[0])}
		},
		Reference: func(context.Context, kernels.Case, []kernels.Tensor) ([]kernels.Tensor, error) {
			return twoZeros(), nil
		},
	}}
}

func twoZeros() []kernels.Tensor {
	return []kernels.Tensor{kernels.NewTensor(kernels.Layout{DType: kernels.F32, Shape: kernels.Shape{2}})}
}

// faulty is an instance of zeros that tells before of each call, and how many of that method there have been.
type faulty struct {
	before func(method string, call int)
	calls  map[string]int
}

func (f faulty) enter(method string) {
	f.calls[method]++
	f.before(method, f.calls[method])
}

func (f faulty) Run(context.Context, string, int) (kernels.Reading, error) {
	f.enter("Run")
	return kernels.Reading{Elapsed: 10 * time.Millisecond}, nil
}

func (faulty) Refresh(context.Context, bool) error { return nil }

func (f faulty) Outputs(context.Context) ([]kernels.Tensor, error) {
	f.enter("Output")
	return twoZeros(), nil
}

func (f faulty) Close() { f.enter("Close") }

func faultyImpl(name string, before func(method string, call int)) kernels.Impl {
	prepare := func(context.Context, *kernels.Problem) (kernels.Instance, error) {
		return faulty{before: before, calls: map[string]int{}}, nil
	}
	return kernels.Impl{Name: name, Ops: []string{"zeros"}, InProcess: true, Prepare: prepare}
}

func sound(name string) kernels.Impl { return faultyImpl(name, func(string, int) {}) }

// timings returns the result of each impl's time, in order.
func timings(t *testing.T, c kernels.Case, impls ...kernels.Impl) []schema.Result {
	t.Helper()
	return timingsWith(t, fixedSamples(3), c, impls...)
}

func timingsWith(t *testing.T, s sampler.Settings, c kernels.Case, impls ...kernels.Impl) []schema.Result {
	t.Helper()
	sink := &memorySink{}
	s.EnergyWindow = 0
	if err := Time(t.Context(), s, []kernels.Case{c}, impls, sink); err != nil || len(sink.results) != len(impls) {
		t.Fatalf("Time() = %v with %d results, want nil with %d", err, len(sink.results), len(impls))
	}
	return sink.results
}

func TestTime_FailsOnlyTheImplThatPanics(t *testing.T) {
	boom := func() { panic("boom") }
	for _, test := range []struct {
		method string
		call   int
		fault  func()
		note   string
	}{
		{"Run", 1, boom, "panic: boom"},
		{"Run", 2, boom, "panic: boom"},
		{"Run", 5, boom, "panic: boom"},
		{"Run", 2, runtime.Goexit, "it called runtime.Goexit"},
		{"Output", 1, boom, "panic: boom"},
		{"Output", 2, boom, "panic: boom"},
		{"Close", 1, boom, "closing it: panic: boom"},
	} {
		for _, size := range []int{1, 1000} { // only the second is tried at a smaller shape
			c := zeros()
			c.Shape[0] = size
			impl := faultyImpl("faulty", func(method string, call int) {
				if method == test.method && call == test.call {
					test.fault()
				}
			})

			results := timings(t, c, impl, sound("sound"))

			if r := results[0]; r.Status != schema.Failed || r.Note != test.note || results[1].Status != schema.OK {
				t.Errorf("a fault in call %d of %s at size %d gave %s (%s) and %s; want failed (%s) and ok",
					test.call, test.method, size, r.Status, r.Note, results[1].Status, test.note)
			}
		}
	}
}

func TestTime_ClosesAnInstanceWhoseFirstRunFails(t *testing.T) {
	open := 0
	impl := faultyImpl("faulty", func(method string, _ int) {
		if method == "Close" {
			open--
			return
		}
		open++
		panic("boom")
	})

	timings(t, zeros(), impl)

	if open != 0 {
		t.Errorf("%d instances are open, want none", open)
	}
}

func TestTime_PassesNoImplWithoutAReference(t *testing.T) {
	c := zeros()
	c.Op.Reference = func(context.Context, kernels.Case, []kernels.Tensor) ([]kernels.Tensor, error) { panic("boom") }

	for _, r := range timings(t, c, sound("first"), sound("second")) {
		if want := "the reference: panic: boom"; r.Status != schema.Failed || r.Note != want {
			t.Errorf("%s is %s (%s), want failed (%s)", r.Impl, r.Status, r.Note, want)
		}
	}
}

func TestTime_NeedsASpecOnlyAtTheShapeThatWasAsked(t *testing.T) {
	c := zeros()
	spec := c.Op.Spec
	c.Op.Spec = func(c kernels.Case) kernels.Spec {
		if c.Shape[0] != 1000 {
			panic("odd shape")
		}
		return spec(c)
	}

	if r := timings(t, c, sound("sound"))[0]; r.Status != schema.OK {
		t.Errorf("it is %s (%s), want ok", r.Status, r.Note)
	}
	c.Shape = kernels.Shape{7}
	if err := c.Validate(); err == nil || !strings.Contains(err.Error(), "odd shape") {
		t.Errorf("Validate(%s) = %v, want an error with the panic", c, err)
	}
}
