package main

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"
)

// The workers here are written from docs/workers.md alone.

type workerRequest struct {
	ID, Iterations, Output int
	Call, Impl             string
	Shape, Inputs          []int
	Seed                   uint64
	Params, Settings       map[string]string
	Tensors                []tensorLayout
}

type tensorLayout struct {
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
}

type object = map[string]any

// serve answers requests until there are no more. The arrays that answer returns follow its reply.
func serve(answer func(request workerRequest, reply object, read func(array any)) (arrays []any)) {
	in := bufio.NewReader(os.Stdin)
	for {
		var request workerRequest
		line, err := in.ReadBytes('\n')
		if err != nil || json.Unmarshal(line, &request) != nil {
			return
		}
		reply := object{"id": request.ID}
		arrays := answer(request, reply, func(array any) { _ = binary.Read(in, binary.LittleEndian, array) })
		_ = json.NewEncoder(os.Stdout).Encode(reply)
		for _, array := range arrays {
			_ = binary.Write(os.Stdout, binary.LittleEndian, array)
		}
	}
}

func implsOf(op string, names ...string) (impls []object) {
	for _, name := range names {
		impls = append(impls, object{"name": name, "ops": []string{op}})
	}
	return impls
}

func timeCalls(calls int, call func()) time.Duration {
	start := time.Now()
	for range calls {
		call()
	}
	return max(time.Since(start), 1)
}

// flakyWorker is a custom backend whose impls of relu do as they are named.
func flakyWorker() {
	fmt.Println("a library's banner")
	var input, output []float32
	runs := map[string]int{}
	serve(func(request workerRequest, reply object, read func(any)) []any {
		switch request.Call {
		case "hello":
			reply["protocol"], reply["backend"], reply["devices"] = 1, "toy", []object{{"name": "Toy"}}
			reply["impls"] = implsOf("relu", "good", "crash", "noisy", "hang", "liar", "picky")
		case "load":
			input, output = make([]float32, request.Inputs[0]), make([]float32, request.Inputs[0])
			read(input)
		case "prepare":
			if request.Impl == "picky" {
				reply["skipped"] = "too small"
			}
		case "run":
			runs[request.Impl]++
			reply["elapsed_ns"] = timeCalls(request.Iterations, func() {
				for i, x := range input {
					output[i] = max(x, 0)
				}
			})
			misbehave(request.Impl, runs[request.Impl], output)
		case "output":
			reply["floats"] = len(output)
			return []any{output}
		}
		return nil
	})
}

func misbehave(impl string, run int, output []float32) {
	switch {
	case impl == "liar":
		output[0] = 99
	case impl == "crash" && run > 1:
		fmt.Fprintln(os.Stderr, "device lost")
		os.Exit(7)
	case impl == "noisy":
		fmt.Println("debugging")
	case impl == "hang":
		time.Sleep(time.Hour)
	}
}

// cheatingWorker speaks version 1. Its impls of a square matmul do as they are named.
func cheatingWorker() {
	var n int
	var a, b, firstAnswer []float32
	outputs, launches := map[string][]float32{}, map[string]int{}
	launch := func(impl string) {
		out := outputs[impl]
		launches[impl]++
		switch {
		case impl == "copies_first_answer" && firstAnswer != nil:
			copy(out, firstAnswer)
			return
		case impl == "first_launch_only" && launches[impl] > 1:
			return
		case impl != "accumulates":
			clear(out)
		}
		for i := range n * n {
			for j := range n {
				out[i/n*n+j] += a[i] * b[i%n*n+j]
			}
		}
		if impl == "copies_first_answer" {
			firstAnswer = slices.Clone(out)
		}
	}
	serve(func(request workerRequest, reply object, read func(any)) []any {
		switch request.Call {
		case "hello":
			reply["protocol"], reply["backend"] = 1, "cpu"
			reply["impls"] = implsOf("matmul", "honest", "copies_first_answer", "first_launch_only", "accumulates", "reports_a_tenth")
		case "load":
			n, a, b = request.Shape[0], make([]float32, request.Inputs[0]), make([]float32, request.Inputs[1])
			read(a)
			read(b)
		case "prepare":
			outputs[request.Impl], launches[request.Impl] = make([]float32, n*n), 0
		case "run":
			elapsed := timeCalls(request.Iterations, func() { launch(request.Impl) })
			if request.Impl == "reports_a_tenth" {
				elapsed = elapsed/10 + 1
			}
			reply["elapsed_ns"] = elapsed
		case "output":
			reply["floats"] = n * n
			return []any{outputs[request.Impl]}
		}
		return nil
	})
}

// definingWorker speaks version 2. Its op gives the sum and the largest of n bytes, and its impl is right only with a stride of 1.
func definingWorker() {
	var input []int8
	sum, largest := []int32{0}, []int8{0}
	summarise := func(values []int8, stride int) {
		sum[0], largest[0] = 0, values[0]
		for i := 0; i < len(values); i += stride {
			sum[0], largest[0] = sum[0]+int32(values[i]), max(largest[0], values[i])
		}
	}
	outputs := []tensorLayout{{"i32", []int{1}}, {"i8", []int{1}}}
	serve(func(request workerRequest, reply object, read func(any)) []any {
		switch request.Call {
		case "hello":
			impls := implsOf("summary", "strided", "strided")
			for i, impl := range impls {
				impl["dtypes"], impl["settings"] = []string{"i8"}, object{"stride": strconv.Itoa(i + 1)}
			}
			reply["protocol"], reply["backend"], reply["impls"] = 2, "toy", impls
			reply["defines"] = []object{{"name": "summary", "dtypes": []string{"i8"}, "cases": []object{{"n": "1000"}}}}
		case "draw":
			n, _ := strconv.Atoi(request.Params["n"])
			drawn, rng := make([]int8, n), rand.New(rand.NewPCG(request.Seed, 0))
			for i := range drawn {
				drawn[i] = int8(rng.Int())
			}
			reply["tensors"], reply["flops"] = []tensorLayout{{"i8", []int{n}}}, 2*n
			return []any{drawn}
		case "reference":
			given := make([]int8, request.Tensors[0].Shape[0])
			read(given)
			var total int32
			for _, x := range given {
				total += int32(x)
			}
			reply["tensors"] = outputs
			return []any{total, slices.Max(given)}
		case "load":
			input = make([]int8, request.Tensors[0].Shape[0])
			read(input)
		case "update":
			read(input)
		case "run":
			stride, _ := strconv.Atoi(request.Settings["stride"])
			reply["elapsed_ns"] = timeCalls(request.Iterations, func() { summarise(input, stride) })
		case "output":
			reply["tensors"] = outputs
			return []any{sum, largest}
		}
		return nil
	})
}
