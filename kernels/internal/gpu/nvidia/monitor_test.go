//go:build cuda

package nvidia_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"
	"github.com/NVIDIA/go-nvml/pkg/nvml/mock"

	"github.com/benchdb/benchdb/kernels/internal/gpu/nvidia"
)

// gpu draws 300 W, and moves its counter every 100 ms. Its driver lacks the newer calls.
type gpu struct {
	clock                        uint32
	reasons                      uint64
	others                       []nvml.ProcessInfo
	isInstance, lacksTemperature bool
}

func (g *gpu) open(t *testing.T) *nvidia.Monitor {
	born := time.Now()
	device := &mock.Device{
		GetTotalEnergyConsumptionFunc: func() (uint64, nvml.Return) {
			return uint64(time.Since(born)/(100*time.Millisecond)) * 30000, nvml.SUCCESS
		},
		GetCurrentClocksThrottleReasonsFunc: func() (uint64, nvml.Return) { return g.reasons, nvml.SUCCESS },
		GetClockInfoFunc:                    func(nvml.ClockType) (uint32, nvml.Return) { return g.clock, nvml.SUCCESS },
		GetEnforcedPowerLimitFunc:           func() (uint32, nvml.Return) { return 0, nvml.ERROR_NOT_SUPPORTED },
		GetComputeRunningProcessesFunc:      func() ([]nvml.ProcessInfo, nvml.Return) { return g.others, nvml.SUCCESS },
		GetTemperatureFunc:                  func(nvml.TemperatureSensors) (uint32, nvml.Return) { return 61, nvml.SUCCESS },
		GetMemoryInfoFunc:                   func() (nvml.Memory, nvml.Return) { return nvml.Memory{}, nvml.ERROR_NOT_SUPPORTED },
	}
	m, err := nvidia.Open(&mock.Interface{
		InitFunc:                   func() nvml.Return { return nvml.SUCCESS },
		SystemGetDriverVersionFunc: func() (string, nvml.Return) { return "1.2", nvml.SUCCESS },
		DeviceGetHandleByUUIDFunc:  func(string) (nvml.Device, nvml.Return) { return device, nvml.SUCCESS },
		ExtensionsFunc: func() nvml.ExtendedInterface {
			return &mock.ExtendedInterface{LookupSymbolFunc: func(name string) error {
				if strings.Contains(name, "EventReasons") || strings.HasSuffix(name, "TemperatureV") || g.lacksTemperature && strings.Contains(name, "Temperature") {
					return errors.New("undefined symbol")
				}
				return nil
			}}
		},
	}, "GPU-0", g.isInstance)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestOpen_CallsNothingAfterAFailedInit(t *testing.T) {
	if _, err := nvidia.Open(&mock.Interface{InitFunc: func() nvml.Return { return nvml.ERROR_LIBRARY_NOT_FOUND }}, "", false); err == nil {
		t.Error("Open() succeeded")
	}
}

func TestOpen_WarnsOfOtherProcesses(t *testing.T) {
	if alone, shared := new(gpu).open(t), (&gpu{others: []nvml.ProcessInfo{{Pid: 7}}}).open(t); len(alone.Warnings) != 0 || len(shared.Warnings) != 1 {
		t.Errorf("warnings = %q and %q", alone.Warnings, shared.Warnings)
	}
}

func TestOpen_GivesAMIGInstanceNoEnergy(t *testing.T) {
	if m := (&gpu{isInstance: true}).open(t); m.HasEnergy || len(m.Warnings) != 1 {
		t.Errorf("HasEnergy = %v, with the warnings %q", m.HasEnergy, m.Warnings)
	}
}

func TestState_FlagsThrottling(t *testing.T) {
	for name, c := range map[string]struct {
		before, now uint32
		reasons     uint64
		want        bool
	}{
		"idle":       {1900, 1900, nvml.ClocksThrottleReasonGpuIdle, false},
		"capped":     {1900, 1900, nvml.ClocksThrottleReasonSwPowerCap, true},
		"fallen":     {2000, 1400, 0, true},
		"locked low": {900, 900, 0, false},
	} {
		g := &gpu{clock: c.before}
		m := g.open(t)
		m.State()
		g.clock, g.reasons = c.now, c.reasons

		got, details := m.State()

		if _, invented := details["memory_used_bytes"]; got != c.want || details["temperature_c"] != "61" || invented {
			t.Errorf("%s: State() = %v, %v", name, got, details)
		}
	}
}

func TestState_CallsNoFunctionThatTheDriverLacks(t *testing.T) {
	if _, details := (&gpu{lacksTemperature: true}).open(t).State(); details["temperature_c"] != "" {
		t.Errorf("details = %v", details)
	}
}

func TestPower_MeasuresBetweenMovesOfTheCounter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := new(gpu).open(t)
		time.Sleep(37 * time.Millisecond)
		watts, err := m.Power(250*time.Millisecond, func() error {
			time.Sleep(7 * time.Millisecond)
			return nil
		})
		if err != nil || watts < 297 || watts > 303 {
			t.Errorf("Power() = %v, %v; want 300", watts, err)
		}
	})
}
