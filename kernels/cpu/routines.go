package cpu

//go:generate go run -C gen .

// mapFunc writes n elements of dst from a, and from b if it has two inputs. Dst may be a or b.
type mapFunc func(dst, a, b *float32, n int)

// tileFunc sets a tile of c, one panel wide, to from + a·b, where a is a strip
// and b is a packed panel of depth rows. A stride of 0 repeats a row. It
// prefetches depth elements from next.
type tileFunc func(c *float32, ldc int, from *float32, ldf int, a, b *float32, depth int, next *float32)

// The generator is built for these sizes.
const (
	// tileRows is the height of a full tile.
	tileRows = 6
	// maxDepth is the longest that the rows of a strip, a tile's part of a, can be.
	maxDepth = 512
	// stripStride is the distance between a strip's rows. The spare line spreads them over the cache's sets.
	stripStride = maxDepth + lineFloats
)

// routines is the generated assembly of one instruction set.
type routines struct {
	panel int // columns in a tile

	add, sub, mul, relu, copy mapFunc
	// The streaming forms bypass the cache, and need dst aligned to 64 bytes.
	addStream, subStream, mulStream, reluStream, copyStream mapFunc

	sigmoid, addSigmoid, gelu mapFunc
	geluInner                 mapFunc // gelu(x) = x × sigmoid(geluInner(x))
	softmax                   mapFunc // of one row
	layernorm                 func(dst, x, gain, bias *float32, n int, inverseN float32)
	rmsnorm                   func(dst, x, gain *float32, n int, inverseN float32)
	peakFMA                   func(dst, a *float32, n, steps int)

	tile1, tile2, tile3, tile4, tile5, tile6 tileFunc // by height
	// fillStrip copies n elements from each of some rows of a.
	fillStrip func(dst, a *float32, lda, rows, n int)
	// pack copies depth rows of b into whole panels that start stride elements apart.
	pack func(dst *float32, stride int, b *float32, ldb, depth, panels int)
	// addRows adds eight rows of b, weighted by x, to n elements of dst.
	addRows func(dst, x, b *float32, ldb, n int)
	// dotRows writes the product of x with each of some rows of b, which have n elements and no gaps.
	dotRows func(dst, x, b *float32, rows, n int)
}

// instructionSet is a vector impl. Its routines are nil where it cannot run.
type instructionSet struct {
	name, description, unavailable string
	*routines
}
