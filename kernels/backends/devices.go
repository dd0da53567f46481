package backends

import (
	"context"
	"slices"

	"github.com/benchdb/benchdb/internal/cpuinfo"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels/cpu"
	"github.com/benchdb/benchdb/kernels/internal/worker"
)

// Device is one thing that kernels can, or cannot, run on.
type Device struct {
	Backend, Name string
	Ordinal       int    // among the backend's devices; -1 if it has none
	Impl          string // on the CPU, the instruction set
	Detail        string
	Software      bool
	Unavailable   string // why not, and what to do
}

// Devices lists the processor's instruction sets, then the devices of each GPU backend and of each worker command.
func Devices(ctx context.Context, workers []string) ([]Device, error) {
	var devices []Device
	cpuName := cpuinfo.Model(ctx)
	for _, impl := range slices.Concat(cpu.Impls([]int{1}), cpu.Foreign()) {
		if slices.Contains(impl.Ops, "add") { // and not its fused twin
			devices = append(devices, Device{Backend: vocab.CPU, Name: cpuName, Ordinal: -1, Impl: impl.Name, Detail: impl.Description, Unavailable: impl.Unavailable})
		}
	}
	list := func(client *worker.Client) {
		defer client.Close()
		for i, d := range client.Devices {
			devices = append(devices, Device{Backend: client.Backend, Name: client.DeviceName(i), Ordinal: i, Detail: d.Detail, Software: d.Software})
		}
		if len(client.Devices) == 0 {
			devices = append(devices, Device{Backend: client.Backend, Ordinal: -1})
		}
	}
	for _, b := range gpuBackends() {
		if client, err := b.start(ctx, nil, nil); err != nil {
			devices = append(devices, Device{Backend: b.name, Ordinal: -1, Unavailable: err.Error()})
		} else {
			list(client)
		}
	}
	for _, command := range workers {
		client, err := startCustom(ctx, command, nil, startup)
		if err != nil {
			return nil, err
		}
		list(client)
	}
	return devices, ctx.Err()
}
