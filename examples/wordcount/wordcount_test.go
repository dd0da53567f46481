package wordcount

import (
	"strings"
	"testing"
)

var text = strings.Repeat("Keep Every Raw Sample And Say When You Cannot Tell ", 100)

func BenchmarkCount(b *testing.B) {
	for range b.N {
		Count(text)
	}
}

func BenchmarkLongest(b *testing.B) {
	for range b.N {
		Longest(text)
	}
}
