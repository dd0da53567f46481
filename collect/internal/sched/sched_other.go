//go:build !linux

package sched

import (
	"errors"

	"github.com/benchdb/benchdb/internal/proc"
)

// CanPin returns why a program cannot be pinned to a core here, or nil.
func CanPin() error { return errors.New("only Linux can pin a program to a core") }

// PinToSomeCore returns a hook that fails.
func PinToSomeCore() proc.Hook { return func(int) error { return CanPin() } }

// CanWatch says that [Watch] sees nothing on this system.
const CanWatch = false

// Watch calls run, and sees nothing.
func Watch(run func(proc.Hook)) Activity {
	run(nil)
	return Activity{}
}
