package kernels_test

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/benchdb/benchdb/kernels"
)

func TestSpec_NeedsTolerancesThatZerosWouldMiss(t *testing.T) {
	single := kernels.Layout{DType: kernels.F32}
	identity := func(_ context.Context, _ kernels.Case, in []kernels.Tensor) ([]kernels.Tensor, error) { return in, nil }
	for _, spec := range []kernels.Spec{{Tolerance: 1}, {Tolerance: -0.1}, {Tolerance: math.NaN()}, {Tolerances: []float64{5}}} {
		spec.Outputs = []kernels.Layout{single}
		described := &kernels.Op{Name: "described", Reference: identity, Spec: func(kernels.Case) kernels.Spec { return spec }}
		drawn := &kernels.Op{Name: "drawn", Reference: identity}
		drawn.Draw = func(context.Context, kernels.Case, uint64) ([]kernels.Tensor, kernels.Spec, error) {
			return []kernels.Tensor{kernels.NewTensor(single)}, spec, nil
		}

		validateErr := kernels.Case{Op: described}.Validate()
		_, problemErr := kernels.NewProblem(t.Context(), kernels.Case{Op: drawn})

		for call, err := range map[string]error{"Validate": validateErr, "NewProblem": problemErr} {
			if err == nil || !strings.Contains(err.Error(), "a fraction below 1") {
				t.Errorf("%s() with the tolerances %v and %v = %v, want an error", call, spec.Tolerance, spec.Tolerances, err)
			}
		}
	}
}
