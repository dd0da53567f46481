package harness

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/internal/proc"
)

// binary is a program that holds benchmarks, and takes a harness's flags.
type binary struct {
	job     proc.Job
	timeout time.Duration
	// layouts, if not nil, has the program that job's words lack.
	layouts *Layouts
}

// Layouts returns the builds of b, or nil.
func (b binary) Layouts() *Layouts { return b.layouts }

// with returns the job that runs b with flags.
func (b binary) with(turn Turn, flags ...string) proc.Job {
	job := b.job
	job.Ready = turn.Ready
	if b.layouts != nil {
		job.Argv = []string{b.layouts.paths[turn.Layout]}
	}
	job.Argv = slices.Concat(job.Argv, flags)
	return job
}

// run runs a job of b's, and gives read what it printed, even if it failed.
func (b binary) run(ctx context.Context, job proc.Job, read func(*io.SectionReader) error) (proc.Usage, error) {
	out := &spool{limit: mostOutput}
	defer out.close()
	job.Stdout = out
	usage, err := within(ctx, b.timeout, job.Time)
	text, spoolErr := out.text()
	readErr := read(text)
	if errors.Is(err, sampler.ErrTimeout) || ctx.Err() != nil {
		return usage, err
	}
	return usage, cmp.Or(spoolErr, err, readErr) // a crash leaves its output in any state
}

// printed runs a job of b's, and returns what it printed, even if it failed.
func (b binary) printed(ctx context.Context, job proc.Job) (text string, err error) {
	_, err = b.run(ctx, job, func(out *io.SectionReader) error {
		all, err := io.ReadAll(out)
		text = string(all)
		return err
	})
	return text, err
}

// Layouts are builds of one binary that differ only in where their functions lie. That
// alone moves a benchmark by some percent, and no number of runs of one build averages it out.
type Layouts struct {
	paths []string
	link  func(ctx context.Context, layout int) (path string, err error)
	// digest is of the first, without the path of the checkout that it was built in.
	digest [sha256.Size]byte
}

// SameCode reports whether two sides built the same program. Its layout then moves both alike.
func (l *Layouts) SameCode(other *Layouts) bool { return l.digest == other.digest }

// Len returns how many there are so far.
func (l *Layouts) Len() int { return len(l.paths) }

// Grow links more until there are n.
func (l *Layouts) Grow(ctx context.Context, n int) error {
	for len(l.paths) < n {
		path, err := l.link(ctx, len(l.paths))
		if err != nil {
			return err
		}
		l.paths = append(l.paths, path)
	}
	return nil
}
