//go:build cuda

// Command benchdb-cuda is the worker that benchdb starts to run kernels on
// NVIDIA GPUs. Its arguments are users' kernel files. Build it with scripts/cuda build.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/benchdb/benchdb/internal/gpu/cuda"
	"github.com/benchdb/benchdb/internal/worker"
)

func main() {
	runtime.LockOSThread()
	if err := worker.ServeStdio(context.Background(), cuda.NewHost(os.Args[1:])); err != nil {
		fmt.Fprintln(os.Stderr, "benchdb-cuda:", err)
		os.Exit(1)
	}
}
