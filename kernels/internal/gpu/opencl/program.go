package opencl

import (
	_ "embed" // the kernels
	"errors"
	"time"
	"unsafe"

	"github.com/benchdb/benchdb/kernels/internal/gpu"
)

type program struct {
	*driver
	launches []gpu.Launch
	kernels  []handle
}

func (d *driver) Bind(launches []gpu.Launch, buffers []gpu.Buffer) (gpu.Program, error) {
	p := &program{driver: d, launches: launches}
	for _, l := range launches {
		built, err := d.build(l.Source)
		if err != nil {
			return nil, err
		}
		var code int32
		kernel := d.CreateKernel(built, l.Kernel, &code)
		for i := 0; i < len(l.Buffers) && code == 0; i++ {
			code = d.SetKernelArg(kernel, uint32(i), int(unsafe.Sizeof(buffers[0])), unsafe.Pointer(&buffers[l.Buffers[i]]))
		}
		for i := 0; i < len(l.Args) && code == 0; i++ {
			code = d.SetKernelArg(kernel, uint32(len(l.Buffers)+i), 4, unsafe.Pointer(new(int32(l.Args[i]))))
		}
		if err := check(l.Kernel, code); err != nil {
			return nil, err
		}
		p.kernels = append(p.kernels, kernel)
	}
	return p, nil
}

func (p *program) Run(n int, _ bool) (time.Duration, error) {
	return gpu.InChunks(n, len(p.kernels), p.timed)
}

// timed holds the queue behind an event until every launch is in it.
func (p *program) timed(n int) (time.Duration, error) {
	var code int32
	var first, last handle
	gate, total := p.CreateUserEvent(p.context, &code), n*len(p.kernels)
	for i := 0; i < total && code == 0; i++ {
		l := p.launches[i%len(p.kernels)]
		var waits uint32
		var waitFor, event *handle
		switch i {
		case 0:
			waits, waitFor, event = 1, &gate, &first
		case total - 1:
			event = &last
		}
		threads := [2]int{l.Grid[0] * l.Block[0], l.Grid[1] * l.Block[1]}
		axes := uint32(min(2, threads[1]))
		code = p.EnqueueNDRangeKernel(p.queue, p.kernels[i%len(p.kernels)], axes, nil, &threads[0], &l.Block[0], waits, waitFor, event)
	}
	p.SetUserEventStatus(gate, 0)
	if err := errors.Join(check(p.launches[0].Kernel, code), check("finishing", p.Finish(p.queue))); err != nil {
		return 0, err
	}
	defer p.ReleaseEvent(gate)
	defer p.ReleaseEvent(first)
	if total == 1 {
		last = first
	} else {
		defer p.ReleaseEvent(last)
	}
	var start, end uint64
	err := errors.Join(check("profiling", p.GetEventProfilingInfo(first, commandStart, 8, &start, nil)),
		check("profiling", p.GetEventProfilingInfo(last, commandEnd, 8, &end, nil)))
	return time.Duration(end - start), err
}

func (p *program) Close() {
	for _, kernel := range p.kernels {
		p.ReleaseKernel(kernel)
	}
}
