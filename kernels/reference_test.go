package kernels_test

import (
	"math"
	"testing"

	"github.com/benchdb/benchdb/internal/test/kernelstest"
	"github.com/benchdb/benchdb/kernels"
)

func TestReference_GivesKnownValues(t *testing.T) {
	for _, c := range []struct {
		op, shape string
		in        [][]float32
		want      []float64
	}{
		{"matmul", "1x2x2", [][]float32{{1, 2}, {3, 4, 5, 6}}, []float64{13, 16}},
		{"dense_relu", "1x1x2", [][]float32{{2}, {3, -4}, {1, 1}}, []float64{7, 0}},
		{"softmax", "2", [][]float32{{0, float32(math.Log(3))}}, []float64{0.25, 0.75}},
		{"layernorm", "2", [][]float32{{1, 3}, {2, 2}, {0, 1}}, []float64{-1.99999, 2.99999}},
		{"gelu", "2", [][]float32{{1, -1}}, []float64{0.841192, -0.158808}},
		{"add_sigmoid", "1", [][]float32{{1}, {1}}, []float64{0.880797}},
		{"transformer_ffn", "1x1x1", [][]float32{{2}, {1}, {-1}, {10}, {1}}, []float64{9.41192}},
		{"attention", "1x1x2x1", [][]float32{{1, 0}, {0, float32(math.Log(3))}, {4, 8}}, []float64{7, 6}},
	} {
		p := kernelstest.Problem(t, kernelstest.Cases(t, c.op, c.shape)[0])
		for i, values := range c.in {
			copy(kernels.Values[float32](p.Inputs[i]), values)
		}
		out := p.NewOutputs()
		out[0].Write(c.want, 0)

		if a := check(t, p, out); a.Fault != "" {
			t.Errorf("%s does not give %v: %s", p.Case, c.want, a.Fault)
		}
	}
}
