//go:build !linux

package count

import "errors"

func hardware() (Counter, error) {
	return Counter{}, errors.New("hardware counters are read on Linux only")
}
