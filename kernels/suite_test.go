package kernels_test

import (
	"strings"
	"testing"

	"github.com/benchdb/benchdb/kernels"
)

func TestSelect_RejectsWhatCannotBeTimed(t *testing.T) {
	for _, c := range [][4]string{
		{"huge", "", "", "choose from: quick"}, {"", "conv", "", "choose from: add"}, {"llm", "matmul", "", "has no matmul"},
		{"", "matmul", "3x4", "M x K x N"}, {"", "add", "0", "bad shape"}, {"", "add", "4x", "bad shape"},
		{"", "add", "1e12x1e12", "past 2^62"},
	} {
		if _, err := kernels.Select(c[0], strings.Fields(c[1]), strings.Fields(c[2])); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("Select(%q) = %v", c, err)
		}
	}
}
