// Package varied holds benchmarks of many kinds, for measuring the gate itself.
package varied

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

var sink int

// stretcher repeats some operations, which slows a benchmark by a known share whatever its work is.
// The shares are in slowdowns.go, which the measurement writes for each side.
type stretcher struct{ share, owed float64 }

func stretch(b *testing.B) *stretcher {
	return &stretcher{share: slowdowns[b.Name()], owed: 0.5} // so that repeats are rounded, and not cut off
}

func (s *stretcher) do(operation func()) {
	operation()
	if s.owed += s.share; s.owed >= 1 {
		s.owed--
		operation()
	}
}

func loop(b *testing.B, operation func()) {
	s := stretch(b)
	b.ResetTimer()
	for range b.N {
		s.do(operation)
	}
}

func numbers(n int) []int { return rand.New(rand.NewPCG(1, 2)).Perm(n) }

func words(n int) string {
	var text strings.Builder
	for _, i := range numbers(n) {
		fmt.Fprintf(&text, "w%x ", i%97*i)
	}
	return text.String()
}

func BenchmarkHash(b *testing.B) {
	data := []byte(words(500))
	loop(b, func() { sink += int(sha256.Sum256(data)[0]) })
}

func BenchmarkSort(b *testing.B) {
	for _, n := range []int{64, 1024} {
		b.Run(fmt.Sprint("n=", n), func(b *testing.B) {
			shuffled, sorted := numbers(n), make([]int, n)
			loop(b, func() {
				copy(sorted, shuffled)
				slices.Sort(sorted)
			})
		})
	}
}

func BenchmarkMapLookup(b *testing.B) {
	keys, table := numbers(256), map[int]int{}
	for _, key := range keys {
		table[key] = key
	}
	loop(b, func() {
		for _, key := range keys {
			sink += table[key]
		}
	})
}

func BenchmarkMatrix(b *testing.B) {
	const n = 24
	var x, y [n][n]float64
	loop(b, func() {
		for i := range n {
			for j := range n {
				for k := range n {
					y[i][j] += x[i][k] * x[k][j]
				}
			}
		}
	})
}

func BenchmarkSine(b *testing.B) {
	loop(b, func() {
		for i := range 100 {
			sink += int(100 * math.Sin(float64(i)))
		}
	})
}

func BenchmarkParseFloat(b *testing.B) {
	loop(b, func() {
		for _, text := range []string{"3.14159", "6.02214076e23", "-0.000125", "299792458"} {
			x, _ := strconv.ParseFloat(text, 64)
			sink += int(math.Float64bits(x))
		}
	})
}

func BenchmarkRegexp(b *testing.B) {
	pattern, text := regexp.MustCompile(`w[0-9]+f{3} `), words(100)
	loop(b, func() {
		if pattern.MatchString(text) {
			sink++
		}
	})
}

// BenchmarkScan reads more than the first two caches hold, after a set-up that takes longer than many operations.
func BenchmarkScan(b *testing.B) {
	data := numbers(1 << 18)
	loop(b, func() { sink += slices.Max(data) })
}

func BenchmarkJSON(b *testing.B) {
	text, _ := json.Marshal(map[string][]string{"words": strings.Fields(words(40))})
	loop(b, func() {
		var decoded map[string][]string
		if err := json.Unmarshal(text, &decoded); err != nil {
			b.Fatal(err)
		}
	})
}

func BenchmarkFields(b *testing.B) {
	text := words(200)
	loop(b, func() { sink += len(strings.Fields(text)) })
}

func BenchmarkBigInt(b *testing.B) {
	loop(b, func() { sink += new(big.Int).MulRange(1, 300).BitLen() })
}

func BenchmarkDeflate(b *testing.B) {
	var out bytes.Buffer
	data := []byte(words(300))
	w, _ := flate.NewWriter(&out, flate.BestSpeed)
	s := stretch(b)
	for b.Loop() {
		s.do(func() {
			out.Reset()
			w.Reset(&out)
			_, _ = w.Write(data)
			_ = w.Close()
		})
	}
}

func BenchmarkStoppedTimer(b *testing.B) {
	s := stretch(b)
	for range b.N {
		s.do(func() {
			b.StopTimer()
			shuffled := numbers(1000)
			b.StartTimer()
			slices.Sort(shuffled)
		})
	}
}

func BenchmarkSleep(b *testing.B) {
	// A repeat in twenty would not fall into a short run, so this one sleeps longer instead.
	nap := time.Duration((1 + slowdowns[b.Name()]) * float64(20*time.Millisecond))
	for range b.N {
		time.Sleep(nap)
	}
}

func BenchmarkContended(b *testing.B) {
	var lock sync.Mutex
	data := []byte(words(100))
	b.RunParallel(func(pb *testing.PB) {
		s := stretch(b)
		for pb.Next() {
			s.do(func() {
				sum := sha256.Sum256(data)
				lock.Lock()
				sink += int(sum[0])
				lock.Unlock()
			})
		}
	})
}
