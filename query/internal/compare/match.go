package compare

import (
	"cmp"
	"maps"
	"slices"

	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/query/internal/commits"
	"github.com/benchdb/benchdb/query/internal/read"
	"github.com/benchdb/benchdb/schema"
)

// field is one of the fields of a series.
type field func(*schema.Series) *string

func machineField(s *schema.Series) *string   { return &s.Machine }
func deviceField(s *schema.Series) *string    { return &s.Device }
func implField(s *schema.Series) *string      { return &s.Impl }
func backendField(s *schema.Series) *string   { return &s.Backend }
func benchmarkField(s *schema.Series) *string { return &s.Benchmark }

type pair struct{ base, next, failure *measured }

// isOneRun reports whether a stored result would be compared with itself.
func (p pair) isOneRun() bool {
	return p.base.run.ID != 0 && p.base.run.ID == p.next.run.ID && p.base.ID == p.next.ID
}

// matching lists the fields in which a pair's series may differ.
type matching []field

// newMatching finds them. A field that has one value on each side need not have the
// same one: the machine and the device, a timed command, and for ab any name.
func newMatching(base, next *Side) matching {
	fields := []field{machineField, deviceField}
	notFromAB := func(r *schema.Run) bool { return r.Source != vocab.SourceAB }
	if !slices.ContainsFunc(slices.Concat(base.runs, next.runs), notFromAB) {
		fields = append(fields, implField, benchmarkField)
	}
	if slices.Equal(base.distinct(benchmarkField), []string{vocab.CommandBenchmark}) {
		fields = append(fields, implField)
	}
	switch base.Along {
	case "impl":
		fields = append(fields, implField)
	case "backend":
		fields = append(fields, backendField)
	}
	return slices.DeleteFunc(fields, func(field field) bool {
		return len(base.distinct(field)) > 1 || len(next.distinct(field)) > 1
	})
}

func (fields matching) key(s *read.Series) schema.Series {
	k := s.Series
	for _, field := range fields {
		*field(&k) = ""
	}
	return k
}

func (fields matching) pairs(base, next []*measured) []pair {
	key := func(m *measured) schema.Series { return fields.key(m.Series) }
	unmatched, failures := map[schema.Series]*measured{}, map[schema.Series]*measured{}
	down := map[schema.Series]*measured{}
	for _, m := range next {
		unmatched[key(m)] = m
		if m.status.Broken() {
			failures[key(m)] = m
		}
		if m.isServerDown() {
			down[serverOf(key(m))] = m
		}
	}
	var pairs []pair
	for _, m := range base {
		p := pair{base: m, next: unmatched[key(m)], failure: failures[key(m)]}
		if len(failures) > 0 {
			ofBenchmark, ofPackage := commits.FailuresOf(key(m))
			p.failure = cmp.Or(p.failure, failures[ofBenchmark])
			if p.next == nil {
				p.failure = cmp.Or(p.failure, failures[ofPackage])
			}
		}
		if len(down) > 0 && m.ok() && !p.next.ok() {
			p.failure = cmp.Or(p.failure, down[serverOf(key(m))])
		}
		delete(unmatched, key(m))
		if p.failure != nil {
			delete(unmatched, key(p.failure))
		}
		pairs = append(pairs, p)
	}
	for _, m := range next {
		if unmatched[key(m)] != nil {
			pairs = append(pairs, pair{next: m, failure: failures[key(m)]})
		}
	}
	return pairs
}

func (s *Side) distinct(field field) []string {
	values := map[string]bool{}
	for _, series := range s.series {
		values[*field(&series.Series)] = true
	}
	delete(values, "")
	return slices.Sorted(maps.Keys(values))
}
