package collect

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/benchdb/benchdb/internal/kernels"
	"github.com/benchdb/benchdb/internal/schema"
)

// Kernels checks and times each impl on each case that it solves. It hands
// each case's results to sink, even the finished part of one that is interrupted.
func Kernels(ctx context.Context, s Settings, cases []kernels.Case, impls []kernels.Impl, sink Sink) error {
	for i, c := range cases {
		sink.Progress(i, len(cases), c.String())
		results, err := timeCase(ctx, s, c, solving(c, impls))
		if storeErr := sink.Add(ctx, results); storeErr != nil {
			return storeErr
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func solving(c kernels.Case, impls []kernels.Impl) []kernels.Impl {
	return slices.DeleteFunc(slices.Clone(impls), func(impl kernels.Impl) bool { return !slices.Contains(impl.Ops, c.Op.Name) })
}

// Quick returns s with the budget that lets the cases end in about a quarter
// of a minute on the CPU. No impl is skipped for the sake of that.
func (s Settings) Quick(cases []kernels.Case, impls []kernels.Impl) Settings {
	count := 1
	for _, c := range cases {
		for _, impl := range solving(c, impls) {
			if impl.InProcess && impl.Unavailable == "" {
				count++
			}
		}
	}
	s.Budget = min(time.Second, 18*time.Second/time.Duration(count)).Round(time.Millisecond)
	s.patience = DefaultBudget
	return s
}

func timeCase(ctx context.Context, s Settings, c kernels.Case, impls []kernels.Impl) ([]schema.Result, error) {
	runtime.GC() // the last problem's arrays
	spec, free := c.Spec(), freeMemory()
	held := spec.InputBytes()
	var problem *kernels.Problem
	var entries []*entry
	var subjects []*Subject
	for _, impl := range impls {
		e := newEntry(c, impl)
		entries = append(entries, e)
		if e.time.done() {
			continue
		}
		own := 4 * (float64(spec.Output) + float64(spec.Scratch))
		var err error
		if held+own > free {
			err = kernels.Skipf("needs %s of memory, and %s is free", humanize.IBytes(uint64(min(held+own, 1<<63))), humanize.IBytes(uint64(free)))
		} else if err = e.foresee(ctx, s, c); err == nil {
			if problem == nil {
				problem = kernels.NewProblem(c)
			}
			held += own
			err = e.prepare(ctx, s, problem)
		}
		defer e.close()
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			Fail(&e.time.Result, err)
		}
		subjects = append(append(subjects, e.time), e.others...)
	}
	runtime.GC() // so that no collection is under way while timing
	err := Sample(ctx, s, subjects)
	var results []schema.Result
	for _, e := range entries {
		results = append(results, e.results(ctx, s)...)
	}
	return results, err
}

// entry is one impl's part in one case.
type entry struct {
	impl     kernels.Impl
	instance kernels.Instance
	time     *Subject
	others   []*Subject // its other timed metrics
}

func newEntry(c kernels.Case, impl kernels.Impl) *entry {
	params, spec := schema.Labels{}, c.Spec()
	params.Set("shape", c.Shape.String())
	r := Timing(
		schema.Series{Benchmark: c.Op.Name, Params: params.Params(), Impl: impl.Name, Threads: impl.Threads, Backend: impl.Backend, Device: impl.Device},
		schema.Attrs{Description: impl.Description, Clock: impl.Clock, Software: impl.Software, Elements: float64(spec.Output)})
	r.FLOPs, r.Bytes = spec.FLOPs, spec.Bytes
	if impl.Unavailable != "" {
		r.Status, r.Note, r.Attrs = schema.Unavailable, impl.Unavailable, nil
	}
	return &entry{impl: impl, time: &Subject{Result: r, Batch: true}}
}

// prepare readies the impl, and checks its output before any timing counts.
func (e *entry) prepare(ctx context.Context, s Settings, p *kernels.Problem) error {
	var instance kernels.Instance
	var out []float32
	var cost time.Duration
	before := readHeap()
	err := Guard(ctx, s.Timeout, func(ctx context.Context, alive func()) (err error) {
		if instance, err = e.impl.Prepare(ctx, p); err != nil {
			return err
		}
		alive()
		start := time.Now()
		if _, err = instance.Run(ctx, schema.MetricTime, 1); err != nil {
			return err
		}
		cost = time.Since(start)
		out, err = instance.Output(ctx)
		return err
	})
	if err != nil {
		return err
	}
	r := &e.time.Result
	e.instance, e.time.Cost, e.time.Measure = instance, cost, e.measurer(schema.MetricTime, r.Attrs)
	if e.impl.InProcess {
		r.Attrs.PeakMemory = int64(p.Spec.InputBytes()) + int64(readHeap().bytes-before.bytes)
	}
	if p.Op.Reference != nil {
		accuracy := p.Check(out)
		r.Attrs.Tolerance, r.Attrs.Checked = p.Spec.Tolerance, accuracy.Checked
		if schema.Finite(accuracy.MaxError) {
			r.Attrs.MaxError = &accuracy.MaxError
		}
		if accuracy.Fault != "" {
			r.Status, r.Note = schema.Wrong, accuracy.Fault
			return nil
		}
	}
	for _, metric := range []string{schema.MetricTimeCold, schema.MetricTransferTime} {
		if slices.Contains(e.impl.Metrics, metric) && !s.tooSlow(cost) {
			other := &Subject{Result: e.otherResult(metric, schema.Nanoseconds)}
			other.Measure = e.measurer(metric, other.Result.Attrs)
			if metric == schema.MetricTimeCold {
				other.Result.FLOPs = r.FLOPs
				other.Result.Bytes = r.Bytes
				other.Result.Attrs.Clock = e.impl.Clock
			}
			e.others = append(e.others, other)
		}
	}
	return nil
}

func (e *entry) otherResult(metric, unit string) schema.Result {
	r := Timing(e.time.Result.Series, schema.Attrs{Software: e.impl.Software})
	r.Metric, r.Unit = metric, unit
	return r
}

func (e *entry) measurer(metric string, attrs *schema.Attrs) func(context.Context, int) ([]Observation, error) {
	var allocations allocationMeter
	return func(ctx context.Context, n int) ([]Observation, error) {
		metering := e.impl.InProcess && allocations.start()
		reading, err := e.instance.Run(ctx, metric, n)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if metering {
			attrs.AllocsPerOp, attrs.AllocBytes = allocations.stop(n)
		}
		attrs.ThreadsUsed = reading.ThreadsUsed
		if reading.Details != nil {
			attrs.Details = reading.Details
		}
		return []Observation{{Elapsed: reading.Elapsed, Flags: reading.Flags}}, err
	}
}

func (e *entry) results(ctx context.Context, s Settings) []schema.Result {
	results := e.time.Results()
	if e.time.Result.Status != schema.OK {
		return results
	}
	for _, other := range e.others {
		results = append(results, other.Results()...)
	}
	if energy, ok := e.energy(ctx, s); ok {
		results = append(results, energy)
	}
	return results
}

func (e *entry) close() {
	if e.instance != nil {
		e.instance.Close()
	}
}

// foresee skips an impl that is far too slow for a case before it starts: in
// this process, an operation cannot be stopped. It times ever larger parts of
// the problem, and scales up the first one that takes long enough to trust.
func (e *entry) foresee(ctx context.Context, s Settings, c kernels.Case) error {
	if !e.impl.InProcess {
		return nil
	}
	flops := c.Spec().FLOPs
	for limit := 1e7; limit < flops/16; limit *= 8 {
		part := shrink(c, limit)
		probe, p := newEntry(part, e.impl), kernels.NewProblem(part)
		p.Op = &kernels.Op{Name: c.Op.Name} // no reference: the real problem gets checked
		if probe.prepare(ctx, s, p) != nil {
			return ctx.Err() // an impl need not work at other shapes than it was asked for
		}
		cost := probe.time.Cost
		for range 2 { // the quickest of three, lest a stall skip it
			if again, err := probe.instance.Run(ctx, schema.MetricTime, 1); err == nil {
				cost = min(cost, again.Elapsed)
			}
		}
		probe.close()
		estimate := time.Duration(min(1e18, float64(cost)*flops/p.Spec.FLOPs))
		switch {
		case !s.tooSlow(estimate):
			return nil
		case cost > longOperation:
			return s.skip("would take about", estimate)
		}
	}
	return nil
}

// shrink halves the longest axis of c until it has at most limit FLOPs.
func shrink(c kernels.Case, limit float64) kernels.Case {
	c.Shape = slices.Clone(c.Shape)
	for c.Spec().FLOPs > limit && c.Shape.Elements() > 1 {
		c.Shape[slices.Index(c.Shape, slices.Max(c.Shape))] /= 2
	}
	return c
}

// Solvable returns the cases that some impl solves. It is an error if there are none.
func Solvable(cases []kernels.Case, impls []kernels.Impl) ([]kernels.Case, error) {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c kernels.Case) bool { return len(solving(c, impls)) == 0 })
	if len(cases) == 0 {
		return nil, schema.Usagef("none of the chosen impls solves any of the chosen ops")
	}
	return cases, nil
}
