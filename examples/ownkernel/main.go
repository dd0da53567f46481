// Command ownkernel times a relu of its own beside benchdb's. `benchdb fastest` then ranks them.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/benchdb/benchdb"
)

func relu(_ []int, in [][]float32, out []float32) {
	for i, x := range in[0] {
		out[i] = max(x, 0)
	}
}

func main() {
	results, err := benchdb.Collect(context.Background(), benchdb.Options{}, benchdb.Benchmark{
		Op:       "relu",
		Shapes:   []string{"1e4"},
		Impls:    []benchdb.Impl{{Name: "mine", Description: "a plain loop", Run: relu}},
		Builtins: true,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, r := range results {
		if r.Status == "ok" {
			fmt.Printf("%-8s ×%-3d %8.0f ns\n", r.Impl, r.Threads, r.P50)
		} else {
			fmt.Printf("%-8s ×%-3d %s: %s\n", r.Impl, r.Threads, r.Status, r.Note)
		}
	}
}
