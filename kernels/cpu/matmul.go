package cpu

import (
	"math"

	"github.com/klauspost/cpuid/v2"

	"github.com/benchdb/benchdb/internal/buffer"
)

// product is c = activate(a·b + bias) for row-major a (m×k) and b (k×n).
type product struct {
	m, k, n  int
	a, b, c  []float32
	bias     []float32 // nil for none
	activate mapFunc   // nil for none
}

// block is a part of b, packed into panels that a tile reads front to back.
type block struct {
	data        []float32
	depth, cols int
}

// multiplier is one thread's tools for multiplying by blocks.
type multiplier struct {
	*routines
	tiles [tileRows + 1]tileFunc
	strip []float32
	edge  []float32 // a tile that would overhang c
}

func (r *routines) newMultiplier() *multiplier {
	return &multiplier{
		routines: r, strip: buffer.Alloc[float32](tileRows * stripStride), edge: buffer.Alloc[float32](tileRows * r.panel),
		tiles: [...]tileFunc{1: r.tile1, r.tile2, r.tile3, r.tile4, r.tile5, r.tile6},
	}
}

// stride is the distance between panels. The spare line spreads them over the cache's sets.
func (r *routines) stride(depth int) int { return depth*r.panel + lineFloats }

func (r *routines) newBlock(depth, cols int) block {
	return block{buffer.Alloc[float32]((cols + r.panel - 1) / r.panel * r.stride(depth)), depth, cols}
}

// packBlock fills to from the row-major b.
func (r *routines) packBlock(to block, b []float32, ldb int) {
	whole, stride := to.cols/r.panel, r.stride(to.depth)
	r.pack(&to.data[0], stride, &b[0], ldb, to.depth, whole)
	if done := whole * r.panel; done < to.cols {
		for k := range to.depth {
			row := to.data[whole*stride+k*r.panel:][:r.panel]
			clear(row[copy(row, b[k*ldb+done:k*ldb+to.cols]):])
		}
	}
}

// view is a matrix that starts at data[0], with rows stride apart.
type view struct {
	data   []float32
	stride int
}

func (v view) at(row, col int) view { return view{v.data[row*v.stride+col:], v.stride} }

// multiply sets rows of c to activate(from + a·b).
func (m *multiplier) multiply(c, from, a view, rows int, b block, activate mapFunc) {
	for i := 0; i < rows; i += tileRows {
		start := from.at(i, 0)
		for k := 0; k < b.depth; k += maxDepth {
			m.multiplyStrip(c.at(i, 0), start, a.at(i, k), rows-i, b, k)
			start = c.at(i, 0)
		}
		for row := i; activate != nil && row < min(rows, i+tileRows); row++ {
			activate(&c.data[row*c.stride], &c.data[row*c.stride], nil, b.cols)
		}
	}
}

// multiplyStrip copies the first few of a's rows to the strip, and multiplies them by b from its row k on.
func (m *multiplier) multiplyStrip(c, from, a view, rows int, b block, k int) {
	height, depth, stride := min(tileRows, rows), min(maxDepth, b.depth-k), m.stride(b.depth)
	tile, strip := m.tiles[height], &m.strip[0]
	m.fillStrip(strip, &a.data[0], a.stride, height, depth)
	left := (b.cols + m.panel - 1) / m.panel
	for at, j := k*m.panel, 0; j < b.cols; at, j, left = at+stride, j+m.panel, left-1 {
		next := strip
		if row := 2*tileRows - left; row >= tileRows && row < rows { // each of the last tiles fetches a row of the next strip
			next = &a.data[row*a.stride]
		}
		if width := b.cols - j; width < m.panel {
			tile(&m.edge[0], m.panel, &zeros[0], 0, strip, &b.data[at], depth, next)
			for row := range height {
				m.add(&c.data[row*c.stride+j], &from.data[row*from.stride+j], &m.edge[row*m.panel], width)
			}
			return
		}
		tile(&c.data[j], c.stride, &from.data[j], from.stride, strip, &b.data[at], depth, next)
	}
}

// zeros stands in for a bias. No block is wider.
var zeros [2048]float32

// blockFloats is the most elements in a block: half of the second-level cache,
// or a core's share of the third where that is quick enough to feed a tile.
func blockFloats() int {
	if cpuid.CPU.VendorID == cpuid.AMD {
		return 2 << 20 / 4
	}
	return cacheSize(cpuid.CPU.Cache.L2, 1<<20) / 2 / 4
}

// even returns the size, at most most, that cuts total into the fewest equal parts.
func even(total, most, align int) int {
	parts := (total + most - 1) / most
	return ((total+parts-1)/parts + align - 1) / align * align
}

// blockWidth returns how many of n columns go into each block of some depth.
func (r *routines) blockWidth(depth, n int) int {
	return even(n, min(max(blockFloats()/depth/r.panel, 1)*r.panel, len(zeros)), r.panel)
}

// productPass gives each thread a rectangle of c, in the grid that makes the largest one cheapest.
func (r *routines) productPass(p *plan, x product) {
	workers := p.workers(2 * float64(x.m) * float64(x.k) * float64(x.n) / minFLOPs)
	var rowSpans, colSpans []span
	best := math.MaxInt
	for across := workers; across >= 1; across-- {
		rows, cols := cut(x.m, tileRows, workers/across), cut(x.n, r.panel, across)
		// Packing a column of b costs as much as using it for some rows. A row of a
		// costs some columns, to copy it and to share cache lines of c with a neighbour.
		const packingRows, sharingCols = 16, 48
		if cost := (longest(rows) + packingRows) * (longest(cols) + sharingCols); cost < best {
			best, rowSpans, colSpans = cost, rows, cols
		}
	}
	var tasks pass
	for _, rows := range rowSpans {
		for _, cols := range colSpans {
			if x.m == 1 {
				tasks = append(tasks, r.vectorTask(x, cols))
			} else {
				tasks = append(tasks, r.blockedTask(x, rows, cols))
			}
		}
	}
	p.passes = append(p.passes, tasks)
}

func longest(spans []span) int {
	most := 0
	for _, s := range spans {
		most = max(most, s.to-s.from)
	}
	return most
}

func (r *routines) blockedTask(x product, rows, cols span) func() {
	m := r.newMultiplier()
	depth := even(x.k, maxDepth, 1)
	if rows.to-rows.from <= 64 { // packing takes much of the time, and long rows of b come faster from memory
		depth = even(x.k, maxDepth/4, 1)
	}
	width := r.blockWidth(depth, cols.to-cols.from)
	b := r.newBlock(depth, width)
	return func() {
		for j := cols.from; j < cols.to; j += width {
			c, from := view{x.c, x.n}.at(rows.from, j), view{zeros[:], 0}
			if x.bias != nil {
				from.data = x.bias[j:]
			}
			for k := 0; k < x.k; k += depth {
				b.depth, b.cols = min(depth, x.k-k), min(width, cols.to-j)
				r.packBlock(b, x.b[k*x.n+j:], x.n)
				var activate mapFunc
				if k+depth >= x.k {
					activate = x.activate
				}
				m.multiply(c, from, view{x.a, x.k}.at(rows.from, k), rows.to-rows.from, b, activate)
				from = c
			}
		}
	}
}

// vectorTask multiplies a single row. Each element of b is used once, so
// packing it would only add traffic.
func (r *routines) vectorTask(x product, cols span) func() {
	c := x.c[cols.from:cols.to]
	last := make([]float32, 8) // one weight, and zeros
	return func() {
		clear(c)
		if x.bias != nil {
			copy(c, x.bias[cols.from:])
		}
		k := 0
		for ; k+8 <= x.k; k += 8 {
			r.addRows(&c[0], &x.a[k], &x.b[k*x.n+cols.from], x.n, len(c))
		}
		for ; k < x.k; k++ {
			last[0] = x.a[k]
			r.addRows(&c[0], &last[0], &x.b[k*x.n+cols.from], 0, len(c))
		}
		if x.activate != nil {
			x.activate(&c[0], &c[0], nil, len(c))
		}
	}
}
