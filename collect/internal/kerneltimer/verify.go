package kerneltimer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/benchdb/benchdb/internal/checksum"
	"github.com/benchdb/benchdb/internal/seq"
	"github.com/benchdb/benchdb/kernels"
	"github.com/benchdb/benchdb/schema"
)

// An occasion is when outputs are checked. It opens the note of an impl that is wrong then.
type occasion string

const (
	atFirst      occasion = ""
	onNewInputs  occasion = "right at first, but not when run again on new inputs: "
	onSameInputs occasion = "right once, but not when run again on the same inputs: "
)

// describe words a fault. Rounding that comes near the tolerance misses it on some inputs and not on others,
// and is not to be worded like an answer that was kept.
func (when occasion) describe(a kernels.Accuracy) string {
	const nearMiss = 2 // times the tolerance; a stale answer is off by about its own size
	if when != atFirst && a.MaxError > a.Tolerance && a.MaxError <= nearMiss*a.Tolerance {
		return "only just past the tolerance, which it met at first: " + a.Fault
	}
	return string(when) + a.Fault
}

// referenceTime is what inputs and a reference are given, whatever the timeout for
// a sample. The largest built-in ones take a few seconds.
func (c *contest) referenceTime() time.Duration { return max(c.settings.Timeout, 20*time.Second) }

// newDraw returns one that no impl can foresee.
func newDraw(hard kernels.HardInput) kernels.Draw {
	return kernels.Draw{Seed: rand.Uint64(), Hard: hard}
}

func (c *contest) redraw(ctx context.Context, d kernels.Draw) error {
	p := c.problem
	checksum, err := guarded(ctx, c.referenceTime(), func(ctx context.Context) (uint64, error) {
		err := p.Redraw(ctx, d)
		return checksum.Of(p.Inputs), err
	})
	if err == nil {
		c.checksum = checksum
	}
	return err
}

func (c *contest) hasIntactInputs() bool { return checksum.Of(c.problem.Inputs) == c.checksum }

// restoreInputs undoes what any impl has written to them, lest the next be blamed.
func (c *contest) restoreInputs(ctx context.Context) error {
	if c.hasIntactInputs() {
		return nil
	}
	return c.redraw(ctx, c.problem.Drawn())
}

// Spoilt outputs show what an impl leaves unwritten. But they also tell it that it is being checked, so it must be right without them too.
const spoilOutputs, keepOutputs = true, false

// refresh gives e the inputs as they were drawn.
func (c *contest) refresh(ctx context.Context, e *entry, spoil bool) error {
	if err := c.restoreInputs(ctx); err != nil {
		return err
	}
	instance := e.instance
	_, err := guarded(ctx, c.settings.Timeout, func(ctx context.Context) (struct{}, error) { return struct{}{}, instance.Refresh(ctx, spoil) })
	return err
}

// check judges the outputs of e's last operation.
func (c *contest) check(ctx context.Context, e *entry, when occasion) error {
	if !c.problem.IsChecked() {
		return nil
	}
	var atOnce uint64
	instance := e.instance
	outputs, err := guarded(ctx, c.settings.Timeout, func(ctx context.Context) ([]kernels.Tensor, error) {
		outputs, err := instance.Outputs(ctx)
		atOnce = checksum.Of(outputs)
		return outputs, err
	})
	if err != nil && !errors.Is(err, kernels.ErrWroteInputs) {
		return err
	}
	wroteInputs := err != nil || !c.hasIntactInputs()
	accuracy, err := c.compare(ctx, outputs, wroteInputs)
	if err != nil {
		return err
	}
	if c.problem.Drawn().Hard == "" {
		record(e.Result.Attrs, accuracy)
		e.outputs[c.checksum] = atOnce
	}
	switch {
	case accuracy.Fault != "" && wroteInputs:
		return wrongf("%s%s, and %s", when, kernels.ErrWroteInputs, accuracy.Fault)
	case checksum.Of(outputs) != atOnce:
		return wrongf("its outputs went on changing after it had returned")
	case accuracy.Fault != "":
		return wrongf("%s", when.describe(accuracy))
	case wroteInputs:
		return fmt.Errorf("%w, so no two operations would do the same work", kernels.ErrWroteInputs)
	}
	return nil
}

// compare holds outputs against the reference, which may be a user's code too.
func (c *contest) compare(ctx context.Context, outputs []kernels.Tensor, wroteInputs bool) (kernels.Accuracy, error) {
	if wroteInputs {
		if err := c.restoreInputs(ctx); err != nil {
			return kernels.Accuracy{}, err
		}
	}
	p := c.problem
	accuracy, err := guarded(ctx, c.referenceTime(), func(ctx context.Context) (kernels.Accuracy, error) { return p.Check(ctx, outputs) })
	return accuracy, ofReference(err)
}

// ofReference says whose an error is, if that does not.
func ofReference(err error) error {
	const whose = "the reference: "
	if err == nil || strings.HasPrefix(err.Error(), whose) {
		return err
	}
	return fmt.Errorf(whose+"%w", err)
}

// record keeps the largest error, and the largest share that one check has covered.
func record(attrs *schema.Attrs, a kernels.Accuracy) {
	attrs.Tolerance, attrs.Checked = a.Tolerance, max(attrs.Checked, a.Checked)
	if schema.Finite(a.MaxError) && (attrs.MaxError == nil || a.MaxError > *attrs.MaxError) {
		attrs.MaxError = &a.MaxError
	}
}

// vet puts the entries that have their samples to the remaining checks.
func (c *contest) vet(ctx context.Context, entries []*entry) {
	for _, hard := range c.Op.HardInputs {
		c.checkHardInputs(ctx, hard, seq.Keep(entries, (*entry).isMeasured))
	}
	for _, e := range seq.Keep(entries, (*entry).isMeasured) {
		e.refuse(ctx, c.checkAlone(ctx, e))
		e.vetted = ctx.Err() == nil
	}
}

func (c *contest) checkHardInputs(ctx context.Context, hard kernels.HardInput, entries []*entry) {
	if len(entries) == 0 || !c.problem.IsChecked() {
		return
	}
	p, noAnswer := c.problem, c.redraw(ctx, newDraw(hard))
	if noAnswer == nil {
		_, noAnswer = guarded(ctx, c.referenceTime(), func(ctx context.Context) (struct{}, error) { return struct{}{}, p.ComputeReference(ctx) })
	}
	for _, e := range entries {
		if noAnswer != nil { // they are outside of what the op is defined for
			cause, _, _ := strings.Cut(ofReference(noAnswer).Error(), "\n")
			e.note(fmt.Sprintf("not checked on %s inputs (%s)", hard, cause))
			continue
		}
		_, err := c.firstOperation(ctx, e, spoilOutputs)
		if err == nil {
			err = c.check(ctx, e, atFirst)
		}
		if err != nil {
			e.refuse(ctx, fmt.Errorf("on %s inputs: %w", hard, err))
		}
	}
}

// note adds a remark to a result that stands.
func (e *entry) note(remark string) {
	e.Result.Note = strings.TrimPrefix(e.Result.Note+"; "+remark, "; ")
}

// firstOperation returns the time of e's first on the inputs as they were last drawn.
func (c *contest) firstOperation(ctx context.Context, e *entry, spoil bool) (time.Duration, error) {
	if err := c.refresh(ctx, e, spoil); err != nil {
		return 0, err
	}
	first, err := e.run(ctx, 1)
	return first.reported, err
}

// checkAlone checks e on inputs that no other impl has had, and then asks whether its time can be true.
func (c *contest) checkAlone(ctx context.Context, e *entry) error {
	if !c.problem.IsChecked() {
		return e.holdToWallClock(ctx)
	}
	unseen, err := c.firstOperationOn(ctx, e, newDraw(""))
	if err != nil {
		return err
	}
	c.noteSameness(e)
	for _, step := range []func() error{
		func() error { return c.check(ctx, e, onNewInputs) },
		func() error { return c.checkBatch(ctx, e) },
		func() error { return e.holdToWallClock(ctx) },
		func() error { return c.holdToUnseenInputs(ctx, e, unseen) },
		func() error { return c.holdToFirstLaunch(ctx, e) },
		func() error { return c.holdToCeiling(e, medianOf(e.Result)) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// noteSameness says so if the problem cannot tell an answer that was kept from one that was computed.
func (c *contest) noteSameness(e *entry) {
	const enoughDraws = 3
	switch {
	case len(c.problem.Inputs) == 0 || c.Op.IsBuiltin():
	case c.checksum == c.firstChecksum:
		e.note("the inputs are the same for every seed, so an answer that it kept would pass; draw them from the generator")
	case len(e.outputs) >= enoughDraws && len(seq.Set(slices.Collect(maps.Values(e.outputs)))) == 1:
		e.note("the right outputs were the same for all inputs, so it need not have done any work")
	}
}

// checkBatch checks the outputs of a batch as long as a sample's.
func (c *contest) checkBatch(ctx context.Context, e *entry) error {
	if _, err := e.run(ctx, e.batchSize()); err != nil {
		return err
	}
	return c.check(ctx, e, onSameInputs)
}

func (e *entry) batchSize() int { return int(e.Result.Samples[0].Iterations) }

func (c *contest) firstOperationOn(ctx context.Context, e *entry, d kernels.Draw) (time.Duration, error) {
	if err := c.redraw(ctx, d); err != nil {
		return 0, err
	}
	return c.firstOperation(ctx, e, keepOutputs)
}
