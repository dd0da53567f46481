package wgpu

import (
	"unsafe"

	"github.com/benchdb/benchdb/kernels/internal/gpu"
)

// The part of webgpu.h and wgpu.h that is used, as wgpu-native 29 lays it out.
// Blank fields stay zero. Release 27 reads less of some structs, and release.go has the rest of what differs.

type handle = uintptr

type api struct {
	CreateInstance                       func(descriptor handle) handle
	InstanceEnumerateAdapters            func(instance, options handle, adapters *handle) int
	AdapterGetInfo                       func(adapter handle, info *adapterInfo)
	AdapterGetLimits                     func(adapter handle, l *limits)
	AdapterHasFeature                    func(adapter handle, feature uint32) uint32
	AdapterRequestDevice                 func(adapter handle, d *deviceDescriptor, done callbackInfo)
	DeviceGetQueue                       func(device handle) handle
	DevicePoll                           func(device handle, wait uint32, submission handle)
	DeviceCreateBuffer                   func(device handle, d *bufferDescriptor) gpu.Buffer
	DeviceCreateShaderModule             func(device handle, d *shaderDescriptor) handle
	DeviceCreateBindGroupLayout          func(device handle, d *list[uintptr]) handle
	DeviceCreatePipelineLayout           func(device handle, d *layoutDescriptor) handle
	DeviceCreateComputePipeline          func(device handle, d *pipelineDescriptor) handle
	DeviceCreateBindGroup                func(device handle, d *bindGroupDescriptor) handle
	DeviceCreateQuerySet                 func(device handle, d *querySetDescriptor) handle
	DeviceCreateCommandEncoder           func(device, descriptor handle) handle
	CommandEncoderBeginComputePass       func(encoder handle, d *passDescriptor) handle
	CommandEncoderResolveQuerySet        func(encoder, set handle, first, count uint32, to gpu.Buffer, offset uint64)
	CommandEncoderCopyBufferToBuffer     func(encoder handle, from gpu.Buffer, fromOffset uint64, to gpu.Buffer, toOffset, size uint64)
	CommandEncoderFinish                 func(encoder, descriptor handle) handle
	ComputePassEncoderSetPipeline        func(pass, pipeline handle)
	ComputePassEncoderSetBindGroup       func(pass handle, index uint32, group handle, offsets int, offsetList handle)
	ComputePassEncoderDispatchWorkgroups func(pass handle, x, y, z uint32)
	ComputePassEncoderEnd                func(pass handle)
	QueueSubmit                          func(queue handle, count int, commands *handle)
	QueueWriteBuffer                     func(queue handle, to gpu.Buffer, offset uint64, data unsafe.Pointer, size int)
	QueueGetTimestampPeriod              func(queue handle) float32
	BufferMapAsync                       func(b gpu.Buffer, mode uint64, offset, size int, done callbackInfo)
	BufferGetConstMappedRange            func(b gpu.Buffer, offset, size int) *byte
	BufferUnmap, BufferRelease           func(gpu.Buffer)

	ComputePassEncoderRelease, CommandEncoderRelease, CommandBufferRelease, BindGroupRelease func(handle)
}

const (
	cpuAdapter                                                     = 3
	timestampQuery                                                 = 2
	wgslSource, allowSpontaneous, mapSuccess, outOfMemoryError     = 2, 3, 1, 3
	computeStage, uniformBinding, storageBinding, readOnlyBinding  = 4, 2, 3, 4
	mapRead, copySource, copyTarget, uniform, storage, queryResult = 1, 4, 8, 0x40, 0x80, 0x200
)

var backendNames = map[uint32]string{4: "DirectX 12", 5: "Metal", 6: "Vulkan"}

type stringView struct {
	data   *byte
	length int
}

func view(s string) stringView { return stringView{unsafe.StringData(s), len(s)} }

func (v stringView) String() string { return string(unsafe.Slice(v.data, v.length)) }

// header starts most descriptors: a chain and a label.
type header [3]uintptr

type list[T any] struct {
	_     header
	count int
	items *T
}

type callbackInfo struct {
	Next, Mode, Callback, Data1, Data2 uintptr
}

type adapterInfo struct {
	_                         uintptr
	_, _, device, description stringView
	backend, kind, _, _       uint32
	_, _                      uint32 // sizes of subgroups
}

type limits struct {
	_                        uintptr
	_                        [14]uint32
	_, maxStorageBinding     uint64
	_                        [3]uint32
	maxBuffer                uint64
	_                        [5]uint32
	maxShared, maxThreads    uint32
	_, _, _, maxGroupsPerRow uint32
	_                        uint32 // immediates
}

type deviceDescriptor struct {
	features list[uint32]
	limits   *limits
	_        header
	_        callbackInfo
	_        uintptr
	onError  uintptr
	_, _     uintptr
}

type bufferDescriptor struct {
	_           header
	usage, size uint64
	_           uint32
}

type shaderSource struct {
	_, kind uintptr
	code    stringView
}

type shaderDescriptor struct {
	source *shaderSource
	_      stringView
}

type layoutDescriptor struct {
	groups list[handle]
	_      uint32 // immediates
}

type pipelineDescriptor struct {
	_                 header
	layout, _, module handle
	entry             stringView
	_, _              uintptr
}

type bindGroupEntry struct {
	_, binding uintptr
	buffer     gpu.Buffer
	_, size    uint64
	_, _       handle
}

type bindGroupDescriptor struct {
	_       header
	layout  handle
	count   int
	entries *bindGroupEntry
}

type querySetDescriptor struct {
	_           header
	kind, count uint32
}

type timestampWrites struct {
	_          uintptr
	set        handle
	begin, end uint32
}

type passDescriptor struct {
	_          header
	timestamps unsafe.Pointer
}
