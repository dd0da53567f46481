//go:build unix

package proc

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// KillGroup kills the process group that p leads. One that is gone is no error.
func KillGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGKILL) }

// StopGroup asks the process group that p leads to end.
func StopGroup(p *os.Process) { _ = syscall.Kill(-p.Pid, syscall.SIGTERM) }

// Shell returns the words that run line in the system's shell.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }
