package kernels

import (
	"math"
	"testing"
)

func TestWrite_RoundsToTheNearestAndOnATieToTheEven(t *testing.T) {
	for _, test := range []struct {
		dtype DType
		value float64
		bits  uint16
	}{
		{F16, 1, 0x3c00},
		{F16, 1 + 0x1p-11, 0x3c00},
		{F16, 1 + 3*0x1p-11, 0x3c02},
		{F16, -65504, 0xfbff},
		{F16, 1e5, 0x7c00},
		{BF16, 1, 0x3f80},
		{BF16, 1 + 0x1p-8, 0x3f80},
		{BF16, 1 + 3*0x1p-8, 0x3f82},
		{BF16, math.NaN(), 0x7fc0},
	} {
		tensor := NewTensor(Layout{DType: test.dtype})

		tensor.Write([]float64{test.value}, 0)

		if got := Values[uint16](tensor)[0]; got != test.bits {
			t.Errorf("%v in %s is %#x, want %#x", test.value, test.dtype, got, test.bits)
		}
	}
}
