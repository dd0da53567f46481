package opencl

import (
	_ "embed" // the kernels
	"fmt"
	"strings"
	"unsafe"

	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/gpu"
)

// The part of cl.h that is used.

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

type transfer func(
	queue handle, buffer gpu.Buffer, blocking uint32, offset, size int, host *byte, waits uint32, waitFor, event *handle,
) int32

// Constants of cl.h.
const (
	allDevices, cpuDevice                          = 0xffffffff, 2
	deviceType, deviceName, driverVersion          = 0x1000, 0x102b, 0x102d
	maxGroupSize, maxAllocation                    = 0x1004, 0x1010
	buildLog, commandStart, commandEnd             = 0x1183, 0x1282, 0x1283
	profiling, readWrite                           = 2, 1
	allocationFailure, badGroupSize, badBufferSize = -4, -54, -61
)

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
