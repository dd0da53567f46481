package backends

import (
	"fmt"
	"maps"
	"slices"

	"github.com/benchdb/benchdb/internal/misuse"
	"github.com/benchdb/benchdb/internal/vocab"
	"github.com/benchdb/benchdb/kernels"
)

// clash reports whether two impls would be stored as one, or tuned as one though they are not.
func (s *Set) clash(a, b kernels.Impl) bool {
	areNamesakes := a.Name == b.Name && a.Backend == b.Backend && a.Device == b.Device && a.Threads == b.Threads
	areVariants := a.Description == b.Description && len(a.Settings) > 0 && len(b.Settings) > 0 && !maps.Equal(a.Settings, b.Settings)
	return areNamesakes && !areVariants && slices.ContainsFunc(s.Cases, func(k kernels.Case) bool { return a.Solves(k) && b.Solves(k) })
}

// narrow keeps the impls that c names, and refuses what was named and cannot run.
func (s *Set) narrow(c Choice) error {
	var names []string
	for i, impl := range s.Impls {
		if !slices.Contains(names, impl.Name) {
			names = append(names, impl.Name)
		}
		if slices.ContainsFunc(s.Impls[:i], func(o kernels.Impl) bool { return s.clash(impl, o) }) {
			return misuse.Errorf("two impls are named %s on %s", impl.Name, impl.Backend)
		}
	}
	for _, name := range c.Impls {
		if !slices.Contains(names, name) {
			return misuse.Unknown("impl", name, names)
		}
	}
	s.Impls = slices.DeleteFunc(s.Impls, func(impl kernels.Impl) bool { return len(c.Impls) > 0 && !slices.Contains(c.Impls, impl.Name) })
	runs := func(match func(kernels.Impl) bool) bool {
		return slices.ContainsFunc(s.Impls, func(impl kernels.Impl) bool { return match(impl) && impl.Unavailable == "" })
	}
	for _, impl := range s.Impls {
		byBackend := slices.Contains(c.Backends, impl.Backend) && !runs(func(o kernels.Impl) bool { return o.Backend == impl.Backend })
		byName := len(c.Impls) > 0 && !runs(func(o kernels.Impl) bool { return o.Name == impl.Name })
		switch {
		case impl.Unavailable == "" || !c.Strict && !byBackend && !byName:
		case impl.Backend == vocab.CPU:
			return fmt.Errorf("%s is unavailable: %s", impl.Name, impl.Unavailable)
		default:
			return fmt.Errorf("%s is unavailable: %s", impl.Backend, impl.Unavailable)
		}
	}
	return nil
}
