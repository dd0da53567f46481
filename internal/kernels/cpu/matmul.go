package cpu

import (
	"math"

	"github.com/klauspost/cpuid/v2"

	"github.com/benchdb/benchdb/internal/kernels"
)

// product is c = activate(a·b + bias) for row-major a (m×k) and b (k×n).
type product struct {
	m, k, n  int
	a, b, c  []float32
	bias     []float32 // nil for none
	activate mapFunc   // nil for none
}

// maxDepth is the most rows of b in a block. Six rows of a that long stay in
// the first-level cache while the block streams past them from the second.
const maxDepth = 512

// block is a part of b, packed into panels that a tile reads front to back.
type block struct {
	data        []float32
	depth, cols int
}

// multiplier is one thread's tools for multiplying by blocks.
type multiplier struct {
	*routines
	tiles [tileRows + 1]tileFunc
	edge  []float32 // a tile that would overhang c
}

func (r *routines) newMultiplier() *multiplier {
	return &multiplier{
		routines: r, edge: kernels.Alloc(tileRows * r.panel),
		tiles: [...]tileFunc{1: r.tile1, r.tile2, r.tile3, r.tile4, r.tile5, r.tile6},
	}
}

// stride is the distance between panels. The spare line spreads them over the cache's sets.
func (r *routines) stride(depth int) int { return depth*r.panel + lineFloats }

func (r *routines) newBlock(depth, cols int) block {
	return block{kernels.Alloc((cols + r.panel - 1) / r.panel * r.stride(depth)), depth, cols}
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
	stride := m.stride(b.depth)
	for i := 0; i < rows; i += tileRows {
		height := min(tileRows, rows-i)
		tile, top := m.tiles[height], &a.data[i*a.stride]
		for panel, j := 0, 0; j < b.cols; panel, j = panel+1, j+m.panel {
			// Each of the first tiles fetches one of the next six rows of a.
			next := &a.data[min(i+tileRows+panel%tileRows, rows-1)*a.stride]
			to, start := i*c.stride+j, i*from.stride+j
			if width := b.cols - j; width < m.panel {
				m.tiles[height](&m.edge[0], m.panel, &zeros[0], 0, top, a.stride, &b.data[panel*stride], b.depth, next)
				for row := range height {
					m.add(&c.data[to+row*c.stride], &from.data[start+row*from.stride], &m.edge[row*m.panel], width)
				}
				break
			}
			tile(&c.data[to], c.stride, &from.data[start], from.stride, top, a.stride, &b.data[panel*stride], b.depth, next)
		}
		for row := i; activate != nil && row < i+height; row++ {
			activate(&c.data[row*c.stride], &c.data[row*c.stride], nil, b.cols)
		}
	}
}

// zeros stands in for a bias. No block is wider.
var zeros [2048]float32

// blockSize returns the depth and width of blocks that take half of the
// second-level cache, and cut k and n evenly.
func (r *routines) blockSize(k, n int) (depth, cols int) {
	even := func(total, most, align int) int {
		parts := (total + most - 1) / most
		return ((total+parts-1)/parts + align - 1) / align * align
	}
	depth = even(k, maxDepth, 1)
	fit := cacheSize(cpuid.CPU.Cache.L2, 1<<20) / 2 / 4 / depth / r.panel * r.panel
	return depth, even(n, min(max(fit, r.panel), len(zeros)), r.panel)
}

// productPass gives each thread a rectangle of c, in the grid that makes the largest one cheapest.
func (r *routines) productPass(p *plan, x product) {
	workers := p.workers(2 * float64(x.m) * float64(x.k) * float64(x.n) / minFLOPs)
	var rowSpans, colSpans []span
	best := math.MaxInt
	for across := workers; across >= 1; across-- {
		rows, cols := cut(x.m, tileRows, workers/across), cut(x.n, r.panel, across)
		const packingRows = 16 // packing a column of b takes as long as using it for this many rows
		if cost := (longest(rows) + packingRows) * longest(cols); cost < best {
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
	depth, width := r.blockSize(x.k, cols.to-cols.from)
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
		if clear(c); x.bias != nil {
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
