// Package backends finds what can run here, and picks the impls that a user asks
// for: the CPU's, each GPU's, and those of any worker or file.
//
// It is apart from package kernels because it can load GPU drivers, which ties
// a program to the system's C library.
package backends

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/proc"
	"github.com/benchdb/benchdb/kernels/internal/gpu"
	"github.com/benchdb/benchdb/kernels/internal/gpu/cuda"
	"github.com/benchdb/benchdb/kernels/internal/gpu/dynlib"
	"github.com/benchdb/benchdb/kernels/internal/gpu/opencl"
	"github.com/benchdb/benchdb/kernels/internal/gpu/wgpu"
	"github.com/benchdb/benchdb/kernels/internal/native"
	"github.com/benchdb/benchdb/kernels/internal/worker"
)

// gpuBackend is a built-in backend that runs in a worker.
type gpuBackend struct {
	name  string
	impls []worker.Impl
	// host serves it inside `benchdb worker NAME`; nil if it has a program of its own.
	host func(kernelFiles []string) *gpu.Host
}

func gpuBackends() []gpuBackend {
	wgpuHost := func([]string) *gpu.Host { return wgpu.NewHost() }
	return []gpuBackend{
		{cuda.Backend, cuda.Impls(), nil},
		{wgpu.Backend, gpu.PortableImpls(), wgpuHost},
		{opencl.Backend, gpu.PortableImpls(), opencl.NewHost},
	}
}

// Serve answers the worker protocol on standard input and output, for the backend
// "wgpu", "opencl" or "native". [Open] and [Devices] reach those by starting the running
// program again with the arguments "worker NAME FILE...", and it must then call Serve.
func Serve(ctx context.Context, name string, kernelFiles ...string) error {
	runtime.LockOSThread()
	if name == native.Worker {
		return worker.ServeStdio(ctx, &native.Backend{Paths: kernelFiles})
	}
	names := []string{native.Worker}
	for _, b := range gpuBackends() {
		if b.host == nil {
			continue
		}
		names = append(names, b.name)
		if b.name == name {
			return worker.ServeStdio(ctx, b.host(kernelFiles))
		}
	}
	return misuse.Unknown("worker", name, names)
}

// startup is how long a worker has to say hello, and to open its device.
const startup = 2 * time.Minute

func startWorker(ctx context.Context, argv, otherOps []string, timeout time.Duration) (*worker.Client, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the worker did not answer within %s", timeout))
	defer cancel()
	return worker.Start(ctx, argv, otherOps)
}

func startCustom(ctx context.Context, command string, otherOps []string, timeout time.Duration) (*worker.Client, error) {
	argv, err := proc.Split(command)
	if err != nil {
		return nil, err
	}
	client, err := startWorker(ctx, argv, otherOps, timeout)
	if err != nil {
		return nil, fmt.Errorf("worker %q: %w", command, err)
	}
	return client, nil
}

// startSelf starts the running program as the worker of that name.
func startSelf(ctx context.Context, name string, kernelFiles, otherOps []string) (*worker.Client, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return startWorker(ctx, append([]string{self, "worker", name}, kernelFiles...), otherOps, startup)
}

func (b gpuBackend) start(ctx context.Context, kernelFiles, otherOps []string) (*worker.Client, error) {
	if b.host != nil {
		return startSelf(ctx, b.name, kernelFiles, otherOps)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if _, err := dynlib.Load[struct{}]("", "libcuda.so.1", "nvcuda.dll"); err != nil {
		return nil, errors.New("no NVIDIA driver (libcuda.so.1); install it on a machine with an NVIDIA GPU")
	}
	path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "benchdb-cuda"))
	if err != nil {
		if path, err = exec.LookPath("benchdb-cuda"); err != nil {
			return nil, errors.New("no benchdb-cuda worker beside benchdb or on PATH; build it with `scripts/cuda build`")
		}
	}
	client, err := startWorker(ctx, append([]string{path}, kernelFiles...), otherOps, startup)
	if err != nil && strings.Contains(err.Error(), "Error in initialization") { // gorgonia.org/cu's last words
		cause := err.Error()[strings.LastIndex(err.Error(), " ")+1:]
		err = fmt.Errorf("the NVIDIA driver finds no usable device (%s); check nvidia-smi and CUDA_VISIBLE_DEVICES", cause)
	}
	return client, err
}
