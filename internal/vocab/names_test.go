package vocab_test

import (
	"testing"

	"github.com/benchdb/benchdb/internal/vocab"
)

func TestMachineFits(t *testing.T) {
	const full = "amd-epyc-7763-4c-linux-amd64"
	for name, want := range map[string]bool{
		full: true, "amd-epyc-7763-linux-amd64": true, "amd-epyc-7763": true, "linux-amd64": true, "unknown": true, "unknown-4c": true,
		"amd-epyc-linux-amd64": false, "amd-epyc-7763-8c-linux-amd64": false, "linux-arm64": false, "unknown-2c": false, "lab": false,
	} {
		if got := vocab.MachineFits(name, full); got != want {
			t.Errorf("MachineFits(%q) = %t, want %t", name, got, want)
		}
	}
}

func TestIsCost(t *testing.T) {
	for metric, want := range map[string]bool{
		"cycles/iter": true, "CPU-cycles": true, "instructions/op": true, "cycles/byte": true, "cache-misses/op": true,
		"L1_misses": true, "errors/s": true, "errors_per_second": true, "page-faults": true,
		"instructions/cycle": false, "instructions_per_cycle": false, "cycles/s": false, "bicycles": false, "missiles": false, "items/s": false,
	} {
		if got := vocab.IsCost(metric); got != want {
			t.Errorf("IsCost(%q) = %t, want %t", metric, got, want)
		}
	}
}
