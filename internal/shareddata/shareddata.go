// Package shareddata finds the real result files that tests read in place.
// Their licences differ, so they live in a folder named shared beside the repository.
package shareddata

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the path of a file or folder there, or skips the test if it is absent.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	_, here, _, _ := runtime.Caller(0)
	path := filepath.Join(filepath.Dir(here), "..", "..", "..", "shared", name)
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("../shared/%s is absent", name)
	}
	return path
}

// Read returns the content of a file there, or skips the test.
func Read(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(tb, name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}
