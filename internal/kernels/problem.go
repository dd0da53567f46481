package kernels

import (
	"math"
	"math/rand/v2"
	"unsafe"
)

// Problem is a case with its inputs. The inputs are the same in every run.
type Problem struct {
	Case
	Spec   Spec
	Inputs [][]float32

	rows    []referenceRow // filled by the first Check
	rowSums []float64
}

// NewProblem allocates and fills the inputs of c.
func NewProblem(c Case) *Problem {
	p := &Problem{Case: c, Spec: c.Spec()}
	for _, in := range p.Spec.Inputs {
		p.Inputs = append(p.Inputs, Alloc(in.Len))
	}
	p.fill()
	return p
}

// fill sets the inputs, and reports whether that changed any.
func (p *Problem) fill() (changed bool) {
	for i, values := range p.Inputs {
		rng, scale := rand.NewPCG(1, uint64(i)), p.Spec.Inputs[i].Scale
		for j, was := range values {
			values[j] = float32(int32(rng.Uint64())>>8) / (1 << 23) * scale
			changed = changed || values[j] != was
		}
	}
	return changed
}

// NewOutput returns an output full of NaN, so that an element that an impl
// does not write fails the check.
func (p *Problem) NewOutput() []float32 {
	out := Alloc(p.Spec.Output)
	Spoil(out)
	return out
}

// Spoil fills out with NaN.
func Spoil(out []float32) {
	for i := range out {
		out[i] = float32(math.NaN())
	}
}

// Alloc returns n zeros that start on a page, so that no impl is luckier in
// its alignment than another.
func Alloc(n int) []float32 {
	const page = 4096 / 4
	buf := make([]float32, n+page)
	skip := (page - int(uintptr(unsafe.Pointer(&buf[0]))/4%page)) % page
	return buf[skip : skip+n : skip+n]
}

// AsBytes returns the memory of values.
func AsBytes(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
