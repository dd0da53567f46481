//go:build !linux

package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// Time runs j and measures it.
func (j Job) Time(ctx context.Context) (Usage, error) {
	cmd, log := j.command(ctx, j.Argv)
	start := time.Now()
	err := cmd.Run()
	wall := time.Since(start)
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return Usage{}, errors.New(log.After(err.Error()))
	}
	return Usage{wall, cmd.ProcessState.UserTime(), cmd.ProcessState.SystemTime(), peakMemory(cmd.ProcessState)}, nil
}
