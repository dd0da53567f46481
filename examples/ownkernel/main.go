// Command ownkernel times a relu of its own beside benchdb's. `benchdb fastest` then ranks them.
package main

import (
	"context"
	"fmt"

	"github.com/benchdb/benchdb"
)

func main() {
	mine := benchdb.Impl{Name: "mine", Description: "a plain loop", Backend: "cpu", Run: func(_ []int, in [][]float32, out []float32) {
		for i, x := range in[0] {
			out[i] = max(x, 0)
		}
	}}
	fmt.Println(benchdb.Collect(context.Background(), benchdb.Options{},
		benchdb.Benchmark{Op: "relu", Shapes: []string{"1e4"}, Impls: []benchdb.Impl{mine}, Builtins: true}))
}
