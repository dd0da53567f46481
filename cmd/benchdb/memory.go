package main

import (
	"os"
	"runtime/debug"
)

// By default Go lets the heap grow to twice what is in use. Some commands hold
// much at once, and allow a smaller percentage of garbage at some cost in time.
const (
	importGarbage  = 25 // keeps an import's memory near what its results take
	compareGarbage = 50 // spares a large comparison a quarter of its memory
	serversGarbage = 40 // a heavy load has millions of gaps between chunks, which cost little to scan
)

// limitGarbage yields to a user who has set GOGC.
func limitGarbage(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// compareMemory leaves room under 256 MB for what is not Go's heap.
// Near it, garbage is collected sooner; a comparison that needs more gets it.
const compareMemory = 200 << 20

// limitMemory yields to a user who has set GOMEMLIMIT.
func limitMemory(bytes int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(bytes)
	}
}
