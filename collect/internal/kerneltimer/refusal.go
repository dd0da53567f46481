package kerneltimer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/benchdb/benchdb/collect/internal/sampler"
	"github.com/benchdb/benchdb/schema"
)

// refusal is what was seen of an impl that ran, and must not be ranked.
type refusal struct {
	status schema.Status
	seen   string
}

func (r refusal) Error() string { return r.seen }

func wrongf(format string, args ...any) error {
	return refusal{schema.Wrong, fmt.Sprintf(format, args...)}
}

func suspectf(format string, args ...any) error {
	return refusal{schema.Suspect, fmt.Sprintf(format, args...)}
}

// refuse makes an error e's result, unless it is nil or comes of an interruption.
func (e *entry) refuse(ctx context.Context, err error) {
	if ctx.Err() == nil {
		withdraw(&e.Result, err)
	}
}

// withdraw takes back what was measured, unless err is nil.
func withdraw(r *schema.Result, err error) {
	if err == nil {
		return
	}
	sampler.Fail(r, err)
	r.Samples, r.StopReason = nil, ""
	if refused, ok := errors.AsType[refusal](err); ok {
		r.Status = refused.status
	}
}

// spell gives nanoseconds to three digits, with a unit.
func spell[T float64 | time.Duration](nanoseconds T) string {
	if nanoseconds < 1000 {
		return fmt.Sprintf("%.3gns", float64(nanoseconds))
	}
	lastDigit := math.Pow10(int(math.Log10(float64(nanoseconds))) - 2)
	return time.Duration(nanoseconds).Round(time.Duration(lastDigit)).String()
}
