package proc

import (
	"os"
	"syscall"
)

func peakMemory(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss }
