//go:build !linux

package proc

import (
	"context"
	"errors"
	"os/exec"
	"time"
)

// Time runs j, measures it, and kills what it leaves in its group.
func (j Job) Time(ctx context.Context) (Usage, error) {
	if j.Ready != nil {
		return Usage{}, errors.ErrUnsupported
	}
	cmd, group, err := j.command(ctx, j.Argv)
	if err != nil {
		return Usage{}, err
	}
	defer group.release()
	var log Tail
	cmd.Stderr = &log
	start := time.Now()
	if err := group.start(cmd); err != nil {
		return Usage{}, err
	}
	err = cmd.Wait()
	wall := time.Since(start)
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return Usage{}, errors.New(log.After(err.Error()))
	}
	state := cmd.ProcessState
	return Usage{Wall: wall, User: state.UserTime(), System: state.SystemTime(), PeakMemory: peakMemory(state)}, nil
}
