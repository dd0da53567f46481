package formats

import (
	"fmt"

	"github.com/benchdb/benchdb/schema"
)

// AddParams gives every result of a file some more params. Those named impl and backend go to their own fields.
// It is an error to replace a value, since results that differed in it would become one.
func AddParams(file string, results []schema.Result, params schema.Labels) error {
	if len(params) == 0 {
		return nil
	}
	for i := range results {
		s := &results[i].Series
		own := s.Params.Labels()
		own.Set("impl", s.Impl)
		own.Set("backend", s.Backend)
		for key, value := range params {
			if old, has := own[key]; has && old != value {
				return fmt.Errorf("%s: %s has %s=%s already, so --param cannot make it %s", file, s.Benchmark, key, old, value)
			}
			own[key] = value
		}
		joined := problem(s.Benchmark, own)
		s.Params, s.Impl, s.Backend = joined.Params, joined.Impl, joined.Backend
	}
	return nil
}
