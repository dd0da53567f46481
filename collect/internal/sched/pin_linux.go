package sched

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/benchdb/benchdb/internal/proc"
)

// CanPin returns why a program cannot be pinned to a core here, or nil.
func CanPin() error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	err := unix.SchedGetaffinity(0, &allowed)
	if err == nil {
		err = unix.SchedSetaffinity(0, &allowed)
	}
	if err != nil {
		return fmt.Errorf("this system does not let a program be pinned to a core: %w", err)
	}
	return nil
}

// PinToSomeCore draws one of this process's cores, so that a core that is always busy does not get every turn.
func PinToSomeCore() proc.Hook {
	var allowed, one unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return func(int) error { return err }
	}
	var cores []int
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	one.Set(cores[rand.IntN(len(cores))])
	return func(pid int) error { return unix.SchedSetaffinity(pid, &one) }
}
