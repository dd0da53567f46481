// Package native is the backend for users' C files and shared libraries. It runs in a worker, where a crash costs one result.
package native

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/benchdb/benchdb/internal/scratch"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/gpu/dynlib"
	"github.com/benchdb/benchdb/kernels/internal/source"
	"github.com/benchdb/benchdb/kernels/internal/worker"
	"github.com/benchdb/benchdb/schema"
)

// Worker is this backend's name on the command line. Its results are the CPU's.
const Worker = "native"

// Backend serves the functions in some files.
type Backend struct {
	Paths []string

	libraries []library
}

type library struct {
	source.Kernel
	dynlib.Library
}

// Offer implements [worker.Backend].
func (b *Backend) Offer(ctx context.Context, otherOps []string) (worker.Offer, error) {
	for _, path := range b.Paths {
		variants, err := read(path)
		if err != nil {
			return worker.Offer{}, err
		}
		for _, k := range variants {
			l := library{Kernel: k}
			l.Threads = cmp.Or(l.Threads, 1)
			if l.Library, err = load(ctx, k); err == nil {
				err = l.FindOps(otherOps, "exported function", func(name string) bool { return l.Find(name) != 0 })
			}
			if err != nil {
				return worker.Offer{}, err
			}
			b.libraries = append(b.libraries, l)
		}
	}
	return worker.Offer{Backend: vocab.CPU, Impls: seq.Map(b.libraries, func(l library) worker.Impl { return l.Impl })}, nil
}

func isSource(path string) bool { return strings.EqualFold(filepath.Ext(path), ".c") }

func read(path string) ([]source.Kernel, error) {
	if isSource(path) {
		return source.Read(path)
	}
	return []source.Kernel{source.Binary(path)}, nil
}

// compiler returns its command. The user's flags come last, and so outrank the others.
func compiler() []string {
	return strings.Fields(cmp.Or(os.Getenv("CC"), "cc") + " -O3 -march=native " + os.Getenv("CFLAGS"))
}

func load(ctx context.Context, k source.Kernel) (dynlib.Library, error) {
	path, err := filepath.Abs(k.Path)
	if err != nil {
		return 0, err
	}
	if !isSource(path) {
		return dynlib.Open(path)
	}
	dir, remove, err := scratch.Dir("kernel")
	if err != nil {
		return 0, err
	}
	defer remove()
	built := filepath.Join(dir, "kernel.so")
	cc := compiler()
	flags := slices.Concat([]string{"-shared", "-fPIC", "-o", built, path}, k.Defines(), cc[1:], []string{"-lm"})
	cmd := exec.CommandContext(ctx, cc[0], flags...)
	cmd.Env = append(os.Environ(), "TMPDIR="+dir) // its own temporary files go with ours
	if log, err := cmd.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s does not compile (%w):\n%s", k.Path, err, log)
	}
	return dynlib.Open(built)
}

// Open implements [worker.Backend].
func (b *Backend) Open(int) (worker.Opened, error) {
	opened := worker.Opened{Clock: "monotonic", Metrics: kernels.FuncMetrics()}
	if slices.ContainsFunc(b.Paths, isSource) {
		opened.Env = schema.Labels{"compiler": strings.Join(compiler(), " ")}
	}
	return opened, nil
}

// mostArguments is what purego can pass on every system.
const mostArguments = 15

// Prepare implements [worker.Backend].
func (b *Backend) Prepare(impl string, settings schema.Labels, p *kernels.Problem) (kernels.Instance, error) {
	i := slices.IndexFunc(b.libraries, func(l library) bool { return l.Is(impl, settings) })
	if i < 0 {
		return nil, fmt.Errorf("no file has the impl %s", impl)
	}
	l, name := b.libraries[i], source.Function(p.Op.Name, p.Type())
	function := l.Find(name)
	if function == 0 {
		return nil, l.Missing(name)
	}
	f := kernels.Func{In: p.Inputs, Out: p.NewOutputs()}
	tensors := slices.Concat(f.In, f.Out)
	args := seq.Map(tensors, func(t kernels.Tensor) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(t.Data))) })
	for _, size := range p.Spec.Sizes {
		args = append(args, uintptr(size))
	}
	if len(args) > mostArguments {
		return nil, kernels.Skipf("%s would take %d arguments, and %d can be passed", name, len(args), mostArguments)
	}
	f.Fn = func() {
		purego.SyscallN(function, args...)
		runtime.KeepAlive(tensors)
	}
	return f, nil
}
