package main

import (
	"fmt"
	"slices"
	"strings"
)

// kernel builds one function. It hands out registers, and lets a loop's body
// be written once for any number of vectors at a time.
type kernel struct {
	machine
	params          []param
	nextVec, nextGP int
	labels          int

	width    int    // vectors that the body being written handles
	how      access // whole or one
	streamed bool
}

// vecs is one value in each of a body's vectors. A single vec stands for all.
type vecs []vec

func (v vecs) at(i int) vec { return v[i%len(v)] }

func c(value float32) vecs { return vecs{constant(value)} }

func (k *kernel) index(name string) int {
	return slices.IndexFunc(k.params, func(p param) bool { return p.name == name })
}

func (k *kernel) newGP() gp {
	k.nextGP++
	return gp(k.nextGP - 1)
}

// arg loads a pointer or integer parameter into a new register.
func (k *kernel) arg(name string) gp {
	r := k.newGP()
	k.loadParam(r, k.index(name))
	return r
}

func (k *kernel) newVecs(n int) vecs {
	v := make(vecs, n)
	for i := range v {
		v[i].reg = k.nextVec
		k.nextVec++
	}
	if k.nextVec > k.registers() {
		panic("out of vector registers")
	}
	return v
}

// filled returns n new registers that hold value.
func (k *kernel) filled(n int, value float32) vecs {
	v := k.newVecs(n)
	if value == 0 {
		return k.set(v, zero, v, v)
	}
	return k.set(v, move, v, c(value))
}

// scope frees the registers that body takes.
func (k *kernel) scope(body func()) {
	v, g := k.nextVec, k.nextGP
	body()
	k.nextVec, k.nextGP = v, g
}

// set applies op into d, and returns d.
func (k *kernel) set(d vecs, op opcode, a, b vecs) vecs {
	for i := range d {
		k.do(op, d[i], a.at(i), b.at(i))
	}
	return d
}

// apply is d = d op b.
func (k *kernel) apply(d vecs, op opcode, b vecs) vecs { return k.set(d, op, d, b) }

func (k *kernel) bytes() int { return 4 * k.lanes() }

// read loads the body's vectors at p into new registers.
func (k *kernel) read(p gp) vecs {
	v := k.newVecs(k.width)
	for i := range v {
		k.load(v[i], mem{p, i * k.bytes()}, k.how)
	}
	return v
}

// operands is like read, for use as an operation's b. A machine that can take
// them straight from memory is spared the loads.
func (k *kernel) operands(p gp) vecs {
	if k.how == one || !k.readsMemory() {
		return k.read(p)
	}
	v := make(vecs, k.width)
	for i := range v {
		v[i].at = &mem{p, i * k.bytes()}
	}
	return v
}

// readEach loads the body's vectors one by one, which spares registers, and
// hands each to body with its accumulator.
func (k *kernel) readEach(p gp, acc vecs, body func(x, acc vecs)) {
	x := k.newVecs(1)
	for i := range acc {
		k.load(x[0], mem{p, i * k.bytes()}, k.how)
		body(x, acc[i:i+1])
	}
}

func (k *kernel) write(p gp, v vecs) {
	how := k.how
	if k.streamed && how == whole {
		how = stream
	}
	for i := range v {
		k.store(mem{p, i * k.bytes()}, v[i], how)
	}
}

// loop repeats body while count ≥ step, taking step from count each time.
func (k *kernel) loop(count gp, step int, body func()) {
	k.labels++
	top, done := fmt.Sprint("loop", k.labels), fmt.Sprint("done", k.labels)
	k.jumpIf(count, false, step, done)
	k.label(top)
	k.scope(body)
	k.addImm(count, -step)
	k.jumpIf(count, true, step, top)
	k.label(done)
}

// sweep runs body over the n elements of the named arrays: unroll vectors at a
// time, then one vector, then one element.
func (k *kernel) sweep(unroll int, arrays string, body func(p []gp)) {
	k.scope(func() { k.sweepFrom(unroll, k.args(arrays), body) })
}

// args loads each of some parameters, given as words.
func (k *kernel) args(names string) (loaded []gp) {
	for name := range strings.FieldsSeq(names) {
		loaded = append(loaded, k.arg(name))
	}
	return loaded
}

// sweepFrom is sweep for arrays whose addresses are in registers, which it advances.
func (k *kernel) sweepFrom(unroll int, pointers []gp, body func(p []gp)) {
	n := k.arg("n")
	for _, step := range slices.Compact([]int{unroll * k.lanes(), k.lanes(), 1}) {
		k.width, k.how = max(1, step/k.lanes()), whole
		if step == 1 {
			k.how = one
		}
		k.loop(n, step, func() {
			body(pointers)
			for _, p := range pointers {
				k.addImm(p, 4*step)
			}
		})
	}
	k.width, k.how = 1, whole
}

// fold sweeps like sweep, and leaves in every lane of total the sum or maximum
// of what body gathers into its accumulators. Total holds the starting value.
func (k *kernel) fold(total vecs, op opcode, unroll int, arrays string, body func(p []gp, acc vecs)) {
	k.scope(func() { k.foldFrom(total, op, unroll, k.args(arrays), body) })
}

// foldFrom is to fold as sweepFrom is to sweep.
func (k *kernel) foldFrom(total vecs, op opcode, unroll int, pointers []gp, body func(p []gp, acc vecs)) {
	k.scope(func() {
		acc := k.newVecs(unroll)
		k.set(acc, move, acc, total)
		k.sweepFrom(unroll, pointers, func(p []gp) {
			if k.how == one { // every lane holds the same element, so it stays out of the lanes' sum
				body(p, total)
			} else {
				body(p, acc[:k.width])
			}
		})
		for half := unroll / 2; half > 0; half /= 2 {
			k.apply(acc[:half], op, acc[half:2*half])
		}
		k.reduce(op, acc[0], acc[1])
		k.apply(total, op, acc[:1])
	})
}
