package main

import (
	"math/rand/v2"
	"time"
)

// workInBursts is a noisy neighbour. Half of the time it computes and sweeps the caches, for up to half a second on end.
func workInBursts() {
	spell := func() time.Duration { return 20*time.Millisecond + rand.N(480*time.Millisecond) }
	memory := make([]uint64, 2<<20)
	for state := uint64(1); ; time.Sleep(spell()) {
		for end := time.Now().Add(spell()); time.Now().Before(end); {
			for range 10_000 {
				state = state*6364136223846793005 + 1
				memory[state>>43] += state
			}
		}
	}
}
