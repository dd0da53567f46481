package backends

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/cpu"
	"github.com/benchdb/benchdb/kernels/internal/native"
	"github.com/benchdb/benchdb/kernels/internal/python"
	"github.com/benchdb/benchdb/kernels/internal/worker"
	"github.com/benchdb/benchdb/schema"
)

// Choice is what a user asks to run. An empty list asks for all that there is.
type Choice struct {
	// Suite, Ops and Shapes are as in [kernels.Select]. Ops may also name what a problem or a worker
	// defines. Where there is any such op, the built-in ones run only if they are asked for.
	Suite       string
	Ops, Shapes []string
	// Problems are Python files, each of which defines an op.
	Problems []string
	// Params are NAME=A,B or NAME=FROM..TO[:STEP], and replace those in the cases of such ops.
	Params []string
	// DTypes, if any, are the types to run each case in.
	DTypes []string
	// Tolerance, if not 0, replaces every op's own.
	Tolerance float64

	Backends, Impls []string
	Threads         []int
	// Device is an ordinal, a UUID or part of a name.
	Device string
	// Workers are commands. Kernels are files of impls, each told by its extension.
	Workers, Kernels []string
	// Strict makes any impl that cannot run an error.
	Strict bool
}

// Set is the chosen cases and impls, with the workers behind them.
type Set struct {
	// Cases are those that some impl solves.
	Cases    []kernels.Case
	Impls    []kernels.Impl
	Env      schema.Labels
	Warnings []string

	clients     []*worker.Client
	python      *python.Runner
	problems    []*problem
	foundDevice bool
}

// Close ends the workers.
func (s *Set) Close() {
	for _, c := range s.clients {
		c.Close()
	}
	if s.python != nil {
		s.python.Close()
	}
}

const mostThreads = 1024

// Open starts what c needs. Timeout is how long a user's own worker or file has to load.
func Open(ctx context.Context, c Choice, timeout time.Duration) (*Set, error) {
	s := &Set{Env: schema.Labels{}}
	c.Backends = seq.Map(c.Backends, vocab.CanonicalBackend)
	if slices.ContainsFunc(c.Threads, func(n int) bool { return n < 1 || n > mostThreads }) {
		return nil, misuse.Errorf("threads must be from 1 to %d", mostThreads)
	}
	c.Threads = slices.Compact(slices.Sorted(slices.Values(c.Threads)))
	err := s.gather(ctx, c, max(timeout, 10*time.Second))
	if err == nil {
		err = s.narrow(c)
	}
	if err == nil {
		err = s.dropUnsolved(c)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (c Choice) wants(backend string) bool {
	return len(c.Backends) == 0 || slices.Contains(c.Backends, backend)
}

// gather starts those that define ops first, since the others must be told of them.
func (s *Set) gather(ctx context.Context, c Choice, timeout time.Duration) error {
	files, err := c.kernelFiles()
	if err != nil {
		return err
	}
	variation, err := c.variation()
	if err != nil {
		return err
	}
	for _, path := range c.Problems {
		if err := s.addProblem(ctx, c, path, files[pythonFiles], timeout); err != nil {
			return err
		}
	}
	workers, err := s.startWorkers(ctx, c, timeout)
	if err != nil {
		return err
	}
	otherOps := opNames(s.Cases)
	if err := s.chooseCases(c, variation); err != nil {
		return err
	}
	if err := s.addPythonKernels(ctx, c, files[pythonFiles], timeout); err != nil {
		return err
	}
	// The built-in backends open first, so that they do not take a worker for a stranger on their device.
	if err := cmp.Or(s.addCPU(ctx, c, files[native.Worker], otherOps), s.addGPUs(ctx, c, files, otherOps)); err != nil {
		return err
	}
	for i, client := range workers {
		if c.wants(client.Backend) {
			if err := s.add(ctx, client, c.Device, true); err != nil {
				return fmt.Errorf("worker %q: %w", c.Workers[i], err)
			}
		}
	}
	if c.Device != "" && !s.foundDevice && len(c.Backends) == 0 {
		return misuse.Errorf("no device matches %q; `benchdb devices` lists them", c.Device)
	}
	return nil
}

// startWorkers adds the cases that they define. Once they have said hello, every backend's name is known.
func (s *Set) startWorkers(ctx context.Context, c Choice, timeout time.Duration) (workers []*worker.Client, err error) {
	known := append([]string{vocab.CPU}, seq.Map(gpuBackends(), func(b gpuBackend) string { return b.name })...)
	for _, command := range c.Workers {
		client, err := startCustom(ctx, command, opNames(s.Cases), timeout)
		if err != nil {
			return nil, err
		}
		s.clients, workers, known = append(s.clients, client), append(workers, client), append(known, client.Backend)
		if err := s.define(client.Cases()); err != nil {
			return nil, err
		}
	}
	for _, name := range c.Backends {
		switch lower := strings.ToLower(name); {
		case slices.Contains(known, name):
		case lower == "metal" || lower == "tpu":
			return nil, misuse.Errorf("there is no built-in %s backend: wgpu reaches Metal, and any program that speaks the worker protocol is a backend (--worker CMD; see docs/workers.md)", name)
		default:
			return nil, misuse.Unknown("backend", name, known)
		}
	}
	return workers, nil
}

func (s *Set) addCPU(ctx context.Context, c Choice, kernelFiles, otherOps []string) error {
	if c.wants(vocab.CPU) && s.hasBuiltins() {
		foreign := seq.Keep(cpu.Foreign(), func(impl kernels.Impl) bool { return slices.Contains(c.Impls, impl.Name) })
		s.Impls = slices.Concat(cpu.Impls(c.Threads), foreign, s.Impls)
	}
	if len(kernelFiles) == 0 {
		return nil
	}
	client, err := startSelf(ctx, native.Worker, kernelFiles, otherOps)
	if err != nil {
		return err
	}
	s.clients = append(s.clients, client)
	return s.add(ctx, client, "", true)
}

func (s *Set) addGPUs(ctx context.Context, c Choice, files kernelFiles, otherOps []string) error {
	for _, b := range gpuBackends() {
		hasFiles := len(files[b.name]) > 0
		if !c.wants(b.name) || !hasFiles && !s.hasBuiltins() {
			continue
		}
		client, err := b.start(ctx, files[b.name], otherOps)
		if err == nil {
			s.clients = append(s.clients, client)
			err = s.add(ctx, client, c.Device, hasFiles || slices.Contains(c.Backends, b.name))
		}
		if err != nil && hasFiles {
			return err
		}
		for _, builtin := range b.impls {
			if err != nil {
				s.Impls = append(s.Impls, kernels.Impl{Name: builtin.Name, Backend: b.name, Ops: builtin.Ops, Unavailable: err.Error()})
			}
			if i := slices.IndexFunc(s.Impls, func(impl kernels.Impl) bool { return impl.Backend == b.name && impl.Name == builtin.Name }); i >= 0 {
				s.Impls[i].Supports = builtin.SupportsBuiltin
			}
		}
	}
	return ctx.Err()
}

// add opens a worker's device. A software device must be named, or its backend must.
func (s *Set) add(ctx context.Context, client *worker.Client, device string, named bool) error {
	index, err := pick(client.Offer, device, named)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, startup, errors.New("the device did not open in time"))
	defer cancel()
	impls, err := client.Open(ctx, index)
	if err != nil {
		return err
	}
	s.Impls = append(s.Impls, impls...)
	s.Warnings = append(s.Warnings, client.Warnings...)
	s.foundDevice = s.foundDevice || device != "" && (len(client.Devices) > 0 || client.Backend != vocab.CPU)
	for key, value := range client.Env {
		s.Env.Set(client.Backend+"_"+key, value)
	}
	if len(client.Devices) > 0 {
		s.Env.Set(client.Backend+"_uuid", client.Devices[index].UUID)
	}
	return nil
}

func pick(o worker.Offer, wanted string, named bool) (int, error) {
	if len(o.Devices) == 0 {
		return 0, nil
	}
	if wanted == "" {
		if i := slices.IndexFunc(o.Devices, func(d worker.Device) bool { return !d.Software }); i >= 0 || named {
			return max(i, 0), nil
		}
		return 0, fmt.Errorf("only a software device, which runs when --backend %s or --device names it", o.Backend)
	}
	ordinal, notNumber := strconv.Atoi(wanted)
	for i, d := range o.Devices {
		byOrdinal := notNumber == nil && ordinal == i && (named || !d.Software)
		byName := (notNumber != nil || ordinal > 99) && strings.Contains(strings.ToLower(o.DeviceName(i)), strings.ToLower(wanted))
		if byOrdinal || byName || d.UUID == wanted {
			return i, nil
		}
	}
	return 0, fmt.Errorf("no device matches %q; `benchdb devices` lists them", wanted)
}
