package proc

import (
	"context"
	"errors"
	"io"
	"os/exec"
	"time"
)

// Job is a command to run to its end.
type Job struct {
	Argv   []string
	Dir    string
	Stdout io.Writer // nil discards it
}

// Usage is what one execution took.
type Usage struct {
	Wall, User, System time.Duration
	PeakMemory         int64 // resident bytes; 0 where the system does not say
}

func (j Job) command(ctx context.Context, argv []string) (*exec.Cmd, *Tail) {
	cmd, log := Command(ctx, argv), &Tail{}
	cmd.Dir, cmd.Stdout, cmd.Stderr = j.Dir, j.Stdout, log
	return cmd, log
}

// Run runs j. It leaves alone what j starts in the background, as a setup step
// may. An error holds the end of j's error output.
func (j Job) Run(ctx context.Context) error {
	cmd, log := j.command(ctx, j.Argv)
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return errors.New(log.After(err.Error()))
	}
	return nil
}
