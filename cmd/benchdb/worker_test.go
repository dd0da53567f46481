package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/benchdb/benchdb/internal/kernels"
	"github.com/benchdb/benchdb/internal/worker"
)

// flaky is a custom backend whose impls do as they are named.
type flaky struct{}

func flakyWorker() {
	fmt.Println("a library's banner")
	_ = worker.Serve(context.Background(), flaky{}, os.Stdin, os.Stdout)
}

func (flaky) Offer(context.Context) (worker.Offer, error) {
	offer := worker.Offer{Backend: "toy", Devices: []worker.Device{{Name: "Toy"}}}
	for _, name := range []string{"good", "crash", "noisy", "hang", "liar", "picky"} {
		offer.Impls = append(offer.Impls, worker.Impl{Name: name, Ops: []string{"relu"}})
	}
	return offer, nil
}

func (flaky) Open(int) (worker.Opened, error) { return worker.Opened{}, nil }

func (flaky) Prepare(impl string, p *kernels.Problem) (kernels.Instance, error) {
	if impl == "picky" {
		return nil, kernels.Skipf("too small")
	}
	out, calls := p.NewOutput(), 0
	return kernels.Func{Out: out, Fn: func() {
		for i, x := range p.Inputs[0] {
			out[i] = max(x, 0)
		}
		switch calls++; {
		case impl == "liar":
			out[0] = 99
		case impl == "crash" && calls > 1:
			fmt.Fprintln(os.Stderr, "device lost")
			os.Exit(7)
		case impl == "noisy":
			fmt.Println("debugging")
		case impl == "hang":
			time.Sleep(time.Hour)
		}
	}}, nil
}
