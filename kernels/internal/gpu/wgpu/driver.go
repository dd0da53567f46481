// Package wgpu is the WebGPU backend, through wgpu-native: Vulkan, Metal and DirectX 12.
package wgpu

import (
	"embed"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"text/template"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/gpu"
	"github.com/benchdb/benchdb/kernels/internal/gpu/dynlib"
	"github.com/benchdb/benchdb/kernels/internal/worker"
	"github.com/benchdb/benchdb/schema"
)

// Backend is this backend's name.
const Backend = "wgpu"

const install = "install wgpu-native 29 or 27 (conda-forge has 27.0.4) and name its library file in BENCHDB_WGPU_LIBRARY"

//go:embed *.wgsl
var sources embed.FS

// elementwise has the kernels that the templates repeat, each as an expression of the vectors p and q.
var elementwise = []struct{ Name, Expression string }{
	{"add", "p + q"}, {"sub", "p - q"}, {"mul", "p * q"}, {"relu", "max(p, vec4(0.0))"}, {"peak_copy", "p"},
	{"sigmoid", "sigmoid(p)"}, {"add_sigmoid", "sigmoid(p + q)"}, {"gelu_inner", "gelu_inner(p)"}, {"gelu", "gelu(p)"},
}

// source returns the WGSL of all kernels.
func source() (string, error) {
	t, err := template.ParseFS(sources, "*.wgsl")
	if err != nil {
		return "", err
	}
	var code strings.Builder
	for _, name := range []string{"common.wgsl", "maps.wgsl", "kernels.wgsl"} {
		if err := t.ExecuteTemplate(&code, name, elementwise); err != nil {
			return "", err
		}
	}
	return code.String(), nil
}

// NewHost returns the backend.
func NewHost() *gpu.Host {
	return &gpu.Host{Backend: Backend, Driver: &driver{}, Builtin: gpu.PortableImpls()}
}

type driver struct {
	*api
	version  string
	release  release
	adapters []handle
	limits   limits

	device, queue, module, groupLayout, layout handle
	pipelines                                  map[string]handle
	timestamps                                 *timestampWrites // nil if the device has none
	ticks                                      gpu.Buffer
	onMapped                                   uintptr
	mapped                                     bool
	err                                        error // what the device has reported since it was last asked
}

func (d *driver) load() error {
	names := []string{"libwgpu_native.so", "libwgpu_native.dylib", "wgpu_native.dll"}
	named := os.Getenv("BENCHDB_WGPU_LIBRARY")
	if named != "" {
		names = []string{named}
	}
	// Layouts change between versions, so ask before anything else.
	probe, err := dynlib.Load[struct{ GetVersion func() uint32 }]("wgpu", names...)
	switch {
	case err != nil && named != "":
		return fmt.Errorf("%w; %s", err, install)
	case err != nil:
		return errors.New("no wgpu-native library; " + install)
	}
	v := probe.GetVersion()
	d.version = fmt.Sprintf("%d.%d.%d", v>>24, v>>16&255, v>>8&255)
	_, lacksStableHeader := dynlib.Load[struct{ HasInstanceFeature func() }]("wgpu", names...)
	var known bool
	if d.release, known = releaseOf(v, lacksStableHeader == nil); !known {
		return fmt.Errorf("wgpu-native is version %s; %s", d.version, install)
	}
	if d.api, err = dynlib.Load[api]("wgpu", names...); err != nil {
		return fmt.Errorf("%w; %s", err, install)
	}
	return nil
}

func (d *driver) Devices() ([]worker.Device, error) {
	if err := d.load(); err != nil {
		return nil, err
	}
	instance := d.CreateInstance(0)
	adapters := make([]handle, d.InstanceEnumerateAdapters(instance, 0, nil)+1)
	var devices []worker.Device
	for _, adapter := range adapters[:d.InstanceEnumerateAdapters(instance, 0, &adapters[0])] {
		var info adapterInfo
		d.AdapterGetInfo(adapter, &info)
		if backendNames[info.backend] != "" { // OpenGL repeats the same hardware
			d.adapters = append(d.adapters, adapter)
			devices = append(devices, worker.Device{
				Name: info.device.String(), Detail: backendNames[info.backend] + ", " + info.description.String(),
				Software: info.kind == cpuAdapter,
			})
		}
	}
	if len(devices) == 0 {
		return nil, errors.New("wgpu-native finds no adapter; install your GPU's Vulkan driver")
	}
	return devices, nil
}

// onError takes the message as two arguments, except on Windows, which passes its address.
func (d *driver) onError(_ handle, kind uint32, text unsafe.Pointer, length int) uintptr {
	message := stringView{(*byte)(text), length}
	if runtime.GOOS == "windows" && runtime.GOARCH == "amd64" {
		message = *(*stringView)(text)
	}
	if d.err == nil {
		d.err = errors.New(message.String())
		if kind == outOfMemoryError {
			d.err = kernels.Skipf("the device is out of memory")
		}
	}
	return 0
}

// check returns, and forgets, the first error since it was last called.
func (d *driver) check() error {
	err := d.err
	d.err = nil
	return err
}

func (d *driver) Open(index int) (gpu.Info, error) {
	adapter := d.adapters[index]
	var about adapterInfo
	d.AdapterGetInfo(adapter, &about)
	d.AdapterGetLimits(adapter, &d.limits)
	env := schema.Labels{"version": d.version, "driver": about.description.String()}
	info := gpu.Info{
		Opened:    worker.Opened{Clock: "synchronised wall time", Env: env},
		MaxBuffer: int(min(d.limits.maxBuffer, d.limits.maxStorageBinding, math.MaxInt)), MaxThreads: int(d.limits.maxThreads),
	}
	request := &deviceDescriptor{limits: &d.limits, onError: purego.NewCallback(d.onError)}
	if d.AdapterHasFeature(adapter, d.release.timestampFeature()) != 0 {
		request.features = list[uint32]{count: 1, items: new(d.release.timestampFeature())}
		info.Clock = "device timestamps"
	}
	onDevice := purego.NewCallback(func(_ uint32, device handle) uintptr {
		d.device = device // wgpu-native calls back before it returns
		return 0
	})
	d.AdapterRequestDevice(adapter, request, callbackInfo{Mode: allowSpontaneous, Callback: onDevice})
	if d.device == 0 {
		return info, errors.New("the adapter gives no device")
	}
	d.queue, d.pipelines = d.DeviceGetQueue(d.device), map[string]handle{}
	d.onMapped = purego.NewCallback(func(status uint32) uintptr {
		d.mapped = status == mapSuccess
		return 0
	})
	if request.features.count > 0 {
		d.timestamps = &timestampWrites{set: d.DeviceCreateQuerySet(d.device, &querySetDescriptor{kind: timestampQuery, count: 2}), end: 1}
		d.ticks = d.buffer(queryResult|copySource, 16)
	}
	return info, d.compile()
}

// compile makes the module of all kernels, and the layout that they share: three inputs, an output and the integers.
func (d *driver) compile() error {
	var entries []uintptr
	kinds := []uintptr{readOnlyBinding, readOnlyBinding, readOnlyBinding, storageBinding, uniformBinding}
	for binding, kind := range kinds {
		entries = append(entries, d.release.layoutEntry(uintptr(binding), kind)...)
	}
	d.groupLayout = d.DeviceCreateBindGroupLayout(d.device, &list[uintptr]{count: len(kinds), items: &entries[0]})
	d.layout = d.DeviceCreatePipelineLayout(d.device, &layoutDescriptor{groups: list[handle]{count: 1, items: &d.groupLayout}})
	code, err := source()
	d.module = d.DeviceCreateShaderModule(d.device, &shaderDescriptor{source: &shaderSource{kind: wgslSource, code: view(code)}})
	return errors.Join(err, d.check())
}

func (d *driver) buffer(usage uint64, bytes int) gpu.Buffer {
	return d.DeviceCreateBuffer(d.device, &bufferDescriptor{usage: usage, size: uint64(bytes)})
}

func (d *driver) Alloc(bytes int) (gpu.Buffer, error) {
	return d.buffer(storage|copySource|copyTarget, bytes), d.check()
}

func (d *driver) Free(b gpu.Buffer) { d.BufferRelease(b) }

// encode returns the commands that record makes.
func (d *driver) encode(record func(encoder handle)) handle {
	encoder := d.DeviceCreateCommandEncoder(d.device, 0)
	defer d.CommandEncoderRelease(encoder)
	record(encoder)
	return d.CommandEncoderFinish(encoder, 0)
}

// submit runs commands, and waits for them.
func (d *driver) submit(commands handle) error {
	defer d.CommandBufferRelease(commands)
	if err := d.check(); err != nil { // submitting bad commands would abort the process
		return err
	}
	d.QueueSubmit(d.queue, 1, &commands)
	d.DevicePoll(d.device, 1, 0)
	return d.check()
}

func (d *driver) Upload(to gpu.Buffer, from []byte) error {
	d.QueueWriteBuffer(d.queue, to, 0, unsafe.Pointer(&from[0]), len(from))
	return d.submit(d.encode(func(handle) {}))
}

func (d *driver) Download(to []byte, from gpu.Buffer) error {
	staging := d.buffer(mapRead|copyTarget, len(to))
	defer d.BufferRelease(staging)
	if err := d.submit(d.encode(func(encoder handle) {
		d.CommandEncoderCopyBufferToBuffer(encoder, from, 0, staging, 0, uint64(len(to)))
	})); err != nil {
		return err
	}
	d.mapped = false
	d.BufferMapAsync(staging, mapRead, 0, len(to), callbackInfo{Mode: allowSpontaneous, Callback: d.onMapped})
	d.DevicePoll(d.device, 1, 0)
	if !d.mapped {
		return errors.Join(errors.New("cannot map a buffer"), d.check())
	}
	copy(to, unsafe.Slice(d.BufferGetConstMappedRange(staging, 0, len(to)), len(to)))
	d.BufferUnmap(staging)
	return d.check()
}

func (d *driver) Tune(s gpu.Step) gpu.Launch { return gpu.PortableLaunch(s) }
