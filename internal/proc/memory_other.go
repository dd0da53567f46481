//go:build !linux && !darwin

package proc

import "os"

func peakMemory(*os.ProcessState) int64 { return 0 }
