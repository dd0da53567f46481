package proc

import (
	"context"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// KillGroup kills p and its descendants. One that is gone is no error.
func KillGroup(p *os.Process) {
	_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}

// StopGroup ends p and its descendants; Windows has no gentler way.
func StopGroup(p *os.Process) { KillGroup(p) }

// Shell returns the words that run line in the system's shell.
func Shell(line string) []string { return []string{"cmd", "/C", line} }
