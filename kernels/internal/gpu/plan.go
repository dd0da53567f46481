// Package gpu is the host side that every GPU backend shares: it turns a
// problem into buffers and kernel launches, and times them. A backend adds a
// thin [Driver] and its kernel sources.
package gpu

import (
	"slices"

	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/kernels/internal/formula"
)

// Fused is the built-in impl that fuses the tuned kernels.
const Fused = vocab.Tuned + vocab.FusedSuffix

// Step is one pass over memory. Every built-in kernel takes three inputs, an
// output and four integers, and ignores what it does not need:
//
//	maps (add, relu, bias, ...)  elements, columns
//	peak_fma, peak_mma           elements, steps
//	softmax, layernorm, rmsnorm  rows, columns
//	matmul                       M, K, N, epilogue
//	attention                    batch × heads, sequence, head size, whether it is causal
//	decode, and its two halves   batch × heads, cache length, head size
type Step struct {
	Kernel  string
	DType   kernels.DType
	Buffers [4]int
	Args    [4]int
}

// What matmul does to each sum before it stores it. The bias is its third input.
const (
	plain = iota
	withBias
	withBiasRelu
	withBiasGELU
)

// Launch is one kernel call.
type Launch struct {
	// Source is the Key of a user's file. For a built-in kernel it is empty, or its type if that is not f32.
	Source      string
	Kernel      string
	Grid, Block [2]int // groups, and threads in each
	Shared      int    // bytes of shared memory that are sized at launch
	Buffers     []int
	Args        []int
}

// Launch returns s as a call of kernel on a line of groups.
func (s Step) Launch(kernel string, groups, threads int) Launch {
	return Launch{Kernel: kernel, Grid: [2]int{groups, 1}, Block: [2]int{threads, 1}, Buffers: s.Buffers[:], Args: s.Args[:]}
}

// Tiles returns how many squares of some side cover a matmul's output.
func (s Step) Tiles(side int) int { return Ceil(s.Args[0], side) * Ceil(s.Args[2], side) }

// Plan is all that one operation does. Its buffers are the problem's inputs,
// then the outputs, then scratch space.
type Plan struct {
	Bytes    []int // in each buffer
	Launches []Launch
}

// newPlan returns a plan with the buffers of p, and no launches.
func newPlan(p *kernels.Problem) Plan {
	return Plan{Bytes: seq.Map(slices.Concat(kernels.Layouts(p.Inputs), p.Spec.Outputs), func(l kernels.Layout) int { return int(l.Bytes()) })}
}

// Ceil divides, rounding up.
func Ceil(n, by int) int { return (n + by - 1) / by }

// Threads is the size of most groups.
const Threads = 256

// naiveLaunch gives a thread to each output element, or to each row where elements share work.
func naiveLaunch(s Step) Launch {
	items, threads := s.Args[0], Threads
	switch s.Kernel {
	case "matmul":
		items *= s.Args[2]
	case "attention":
		items, threads = items*s.Args[1], 64
	case "softmax", "layernorm", "rmsnorm", "decode":
		threads = 64
	}
	return s.Launch("naive_"+s.Kernel, Ceil(items, threads), threads)
}

// PortableLaunch is the geometry of the tuned kernels in WGSL and OpenCL C.
func PortableLaunch(s Step) Launch {
	groups := Ceil(s.Args[0], 4*Threads)
	switch s.Kernel {
	case "softmax", "layernorm":
		groups = s.Args[0]
	case "matmul":
		// So many large tiles give every processor of a large device one.
		const enoughTiles = 128
		if s.Args[0] > 64 && s.Args[1]%4 == 0 && s.Args[2]%4 == 0 && s.Tiles(128) >= enoughTiles {
			return s.Launch("tuned_matmul_large", s.Tiles(128), Threads)
		}
		groups = s.Tiles(64)
	case "attention":
		groups = s.Args[0] * Ceil(s.Args[1], 64) * Ceil(s.Args[2], 128)
	}
	return s.Launch("tuned_"+s.Kernel, groups, Threads)
}

// DecodePartKeys is how many of a cache's keys one group takes. Its result is two float32 more than a head's size.
const DecodePartKeys = 256

// The ops that every backend has, besides the peaks.
var (
	fusedOps   = []string{"add_sigmoid", "gelu", "dense_relu", "transformer_ffn"}
	plannedOps = append([]string{"add", "sub", "mul", "relu", "softmax", "layernorm", "matmul", "attention"}, fusedOps...)
)

// builtinPlan breaks p into steps. No step writes a buffer that it reads, which WebGPU forbids.
func builtinPlan(p *kernels.Problem, impl string, tune func(Step) Launch) Plan {
	plan, s, fused, launch := newPlan(p), p.Shape, impl == Fused, tune
	if impl == vocab.Naive {
		launch = naiveLaunch
	}
	out, n := len(plan.Bytes)-1, int(p.Spec.Elements())
	const scratch = -1
	// step returns the buffer that it writes: to, or new scratch space of that size.
	step := func(kernel string, to, size int, args [4]int, in ...int) int {
		if to == scratch {
			to, plan.Bytes = len(plan.Bytes), append(plan.Bytes, size*p.Type().Size())
		}
		in = append(slices.Clone(in), in[0], in[0])
		plan.Launches = append(plan.Launches, launch(Step{kernel, p.Type(), [4]int{in[0], in[1], in[2], to}, args}))
		return to
	}
	each := func(kernel string, to int, in ...int) int { return step(kernel, to, n, [4]int{n}, in...) }
	dense := func(to, x, w, bias, m, k, n, epilogue int) int {
		if fused {
			return step("matmul", to, m*n, [4]int{m, k, n, epilogue}, x, w, bias)
		}
		sums := step("matmul", scratch, m*n, [4]int{m, k, n, plain}, x, w)
		if epilogue == withBias {
			return step("bias", to, m*n, [4]int{m * n, n}, sums, bias)
		}
		biased := step("bias", scratch, m*n, [4]int{m * n, n}, sums, bias)
		return step(map[int]string{withBiasRelu: "relu", withBiasGELU: "gelu"}[epilogue], to, m*n, [4]int{m * n}, biased)
	}
	inputs := []int{0, 1, 2}[:min(3, out)]
	switch name := p.Op.Name; {
	case name == "softmax" || name == "layernorm" || name == "rmsnorm":
		rows, cols := s.Rows()
		step(name, out, n, [4]int{rows, cols}, inputs...)
	case name == "matmul":
		step(name, out, n, [4]int{s[0], s[1], s[2], plain}, inputs...)
	case name == "attention":
		step(name, out, n, [4]int{s[0] * s[1], s[2], s[3]}, inputs...)
	case name == "attention_causal":
		step("attention", out, n, [4]int{s[0] * s[1], s[2], s[3], 1}, inputs...)
	case name == "attention_decode" && impl == vocab.Naive:
		step("decode", out, n, [4]int{s[0] * s[1], s[2], s[3]}, inputs...)
	case name == "attention_decode":
		args := [4]int{s[0] * s[1], s[2], s[3]}
		floats := args[0] * Ceil(s[2], DecodePartKeys) * (s[3] + 2)
		parts := step("decode_parts", scratch, floats*kernels.F32.Size()/p.Type().Size(), args, inputs...)
		step("decode_join", out, n, args, parts)
	case name == vocab.PeakFMA || name == vocab.PeakMMA:
		step(name, out, n, [4]int{n, formula.PeakSteps}, inputs...)
	case name == "dense_relu":
		dense(out, 0, 1, 2, s[0], s[1], s[2], withBiasRelu)
	case name == "transformer_ffn":
		dense(out, dense(scratch, 0, 1, 2, s[0], s[1], s[2], withBiasGELU), 3, 4, s[0], s[2], s[1], withBias)
	case name == "add_sigmoid" && !fused:
		each("sigmoid", out, each("add", scratch, 0, 1))
	case name == "gelu" && !fused:
		each("mul", out, each("sigmoid", scratch, each("gelu_inner", scratch, 0)), 0)
	default:
		each(name, out, inputs...)
	}
	return plan
}
