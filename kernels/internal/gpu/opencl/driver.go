// Package opencl is the backend for any device with an OpenCL 1.2 driver.
package opencl

import (
	_ "embed" // the kernels
	"errors"
	"fmt"
	"math"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/gpu"
	"github.com/benchdb/benchdb/kernels/internal/gpu/dynlib"
	"github.com/benchdb/benchdb/kernels/internal/source"
	"github.com/benchdb/benchdb/kernels/internal/worker"
	"github.com/benchdb/benchdb/schema"
)

// Backend is this backend's name.
const Backend = "opencl"

const install = "install your GPU's OpenCL driver (on Debian, ocl-icd-libopencl1 and a vendor's ICD)"

//go:embed kernels.cl
var builtinSource string

type handle = uintptr

type api struct {
	GetPlatformIDs          func(n uint32, platforms *handle, count *uint32) int32
	GetDeviceIDs            func(platform handle, kind uint64, n uint32, devices *handle, count *uint32) int32
	GetDeviceInfo           func(device handle, what uint32, size int, value unsafe.Pointer, written *int) int32
	CreateContext           func(properties handle, n uint32, devices *handle, notify, data handle, code *int32) handle
	CreateCommandQueue      func(context, device handle, properties uint64, code *int32) handle
	CreateProgramWithSource func(context handle, n uint32, sources **byte, lengths *int, code *int32) handle
	BuildProgram            func(program handle, n uint32, devices *handle, options string, notify, data handle) int32
	GetProgramBuildInfo     func(program, device handle, what uint32, size int, value unsafe.Pointer, written *int) int32
	CreateKernel            func(program handle, name string, code *int32) handle
	SetKernelArg            func(kernel handle, index uint32, size int, value unsafe.Pointer) int32
	CreateBuffer            func(context handle, flags uint64, size int, host handle, code *int32) gpu.Buffer
	EnqueueWriteBuffer      transfer
	EnqueueReadBuffer       transfer
	EnqueueNDRangeKernel    func(queue, kernel handle, dims uint32, offset, global, local *int, waits uint32, waitFor, event *handle) int32
	CreateUserEvent         func(context handle, code *int32) handle
	SetUserEventStatus      func(event handle, status int32) int32
	GetEventProfilingInfo   func(event handle, what uint32, size int, value *uint64, written *int) int32
	Finish                  func(queue handle) int32
	ReleaseEvent            func(handle) int32
	ReleaseKernel           func(handle) int32
	ReleaseMemObject        func(gpu.Buffer) int32
}

type transfer func(queue handle, buffer gpu.Buffer, blocking uint32, offset, size int, host *byte, waits uint32, waitFor, event *handle) int32

// Constants of cl.h.
const (
	allDevices, cpuDevice                          = 0xffffffff, 2
	deviceType, deviceName, driverVersion          = 0x1000, 0x102b, 0x102d
	maxGroupSize, maxAllocation                    = 0x1004, 0x1010
	buildLog, commandStart, commandEnd             = 0x1183, 0x1282, 0x1283
	profiling, readWrite                           = 2, 1
	allocationFailure, badGroupSize, badBufferSize = -4, -54, -61
)

// NewHost returns the backend, with the users' kernels in the given files.
func NewHost(kernelFiles []string) *gpu.Host {
	d := &driver{sources: map[string]source.Kernel{"": {Path: "kernels.cl", Text: builtinSource}}, programs: map[string]handle{}}
	return &gpu.Host{Backend: Backend, Driver: d, Builtin: gpu.PortableImpls(), Files: kernelFiles, Read: d.readUserKernels}
}

type driver struct {
	*api
	devices                []handle
	device, context, queue handle
	// These are by a launch's Source.
	sources  map[string]source.Kernel
	programs map[string]handle
}

func check(call string, code int32) error {
	switch code {
	case 0:
		return nil
	case allocationFailure, badBufferSize, badGroupSize:
		return kernels.Skipf("%s is beyond the device's limits (OpenCL error %d)", call, code)
	}
	return fmt.Errorf("%s: OpenCL error %d", call, code)
}

func cString(fill func(size int, value unsafe.Pointer)) string {
	buf := make([]byte, 1<<16)
	fill(len(buf), unsafe.Pointer(&buf[0]))
	text, _, _ := strings.Cut(string(buf), "\x00")
	return strings.TrimSpace(text)
}

func (d *driver) text(device handle, what uint32) string {
	return cString(func(size int, value unsafe.Pointer) { d.GetDeviceInfo(device, what, size, value, nil) })
}

func (d *driver) number(device handle, what uint32) int {
	var n uint64
	d.GetDeviceInfo(device, what, 8, unsafe.Pointer(&n), nil)
	return int(min(n, math.MaxInt))
}

func (d *driver) Devices() ([]worker.Device, error) {
	var err error
	if d.api, err = dynlib.Load[api]("cl", "libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL", "OpenCL.dll"); err != nil {
		return nil, errors.New("no OpenCL library; " + install)
	}
	var list []worker.Device
	platforms, count := make([]handle, 64), uint32(0)
	d.GetPlatformIDs(64, &platforms[0], &count) // an error leaves count 0
	for _, platform := range platforms[:min(count, 64)] {
		devices, count := make([]handle, 64), uint32(0)
		d.GetDeviceIDs(platform, allDevices, 64, &devices[0], &count)
		for _, device := range devices[:min(count, 64)] {
			d.devices = append(d.devices, device)
			list = append(list, worker.Device{
				Name: d.text(device, deviceName), Detail: "driver " + d.text(device, driverVersion),
				Software: d.number(device, deviceType)&cpuDevice != 0,
			})
		}
	}
	if len(list) == 0 {
		return nil, errors.New("no OpenCL device; " + install)
	}
	return list, nil
}

func (d *driver) Open(index int) (gpu.Info, error) {
	device := d.devices[index]
	info := gpu.Info{
		Opened:    worker.Opened{Clock: "opencl events", Env: schema.Labels{"driver": d.text(device, driverVersion)}},
		MaxBuffer: d.number(device, maxAllocation), MaxThreads: d.number(device, maxGroupSize),
	}
	var code int32
	d.context = d.CreateContext(0, 1, &device, 0, 0, &code)
	if code == 0 {
		d.queue = d.CreateCommandQueue(d.context, device, profiling, &code)
	}
	d.device = device
	return info, check("opening the device", code)
}

// build compiles one of the sources, the first time that it is needed.
func (d *driver) build(key string) (handle, error) {
	if built, has := d.programs[key]; has {
		return built, nil
	}
	k := d.sources[key]
	var code int32
	built := d.CreateProgramWithSource(d.context, 1, new(unsafe.StringData(k.Text)), new(len(k.Text)), &code)
	if code != 0 {
		return 0, check("reading "+k.Path, code)
	}
	if d.BuildProgram(built, 1, &d.device, strings.Join(k.Defines(), " "), 0, 0) != 0 {
		return 0, errors.New(k.Path + " does not compile: " + cString(func(size int, value unsafe.Pointer) {
			d.GetProgramBuildInfo(built, d.device, buildLog, size, value, nil)
		}))
	}
	d.programs[key] = built
	return built, nil
}

func (d *driver) Alloc(bytes int) (gpu.Buffer, error) {
	var code int32
	b := d.CreateBuffer(d.context, readWrite, bytes, 0, &code)
	return b, check("allocating a buffer", code)
}

func (d *driver) Free(b gpu.Buffer) { d.ReleaseMemObject(b) }

func (d *driver) copy(enqueue transfer, b gpu.Buffer, host []byte) error {
	defer runtime.KeepAlive(host)
	return errors.Join(check("a transfer", enqueue(d.queue, b, 1, 0, len(host), &host[0], 0, nil, nil)), check("a transfer", d.Finish(d.queue)))
}

func (d *driver) Upload(to gpu.Buffer, from []byte) error {
	return d.copy(d.EnqueueWriteBuffer, to, from)
}

func (d *driver) Download(to []byte, from gpu.Buffer) error {
	return d.copy(d.EnqueueReadBuffer, from, to)
}

func (d *driver) Tune(s gpu.Step) gpu.Launch { return gpu.PortableLaunch(s) }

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
