package schema

import (
	"fmt"
	"strings"
)

// UsageError is a request that is wrong in itself, as opposed to one that failed.
type UsageError struct{ error }

// Unwrap returns the cause.
func (e UsageError) Unwrap() error { return e.error }

// Usagef formats a [UsageError].
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Unknown reports a name that is not among the valid choices.
func Unknown(kind, name string, choices []string) error {
	return Usagef("unknown %s %q; choose from: %s", kind, name, strings.Join(choices, ", "))
}
