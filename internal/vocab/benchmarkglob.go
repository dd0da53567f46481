package vocab

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchdb/benchdb/internal/glob"
	"github.com/benchdb/benchdb/schema"
)

// BenchmarkGlob selects benchmarks by the names that they are stored under, or that their harness prints.
// Go's names lose "Benchmark" when they are stored, and a part such as size=64, or Google Benchmark's size:64, becomes a param.
type BenchmarkGlob struct {
	names []string
	// whole is the glob as it was written, and bare the same without its settings.
	whole, bare *regexp.Regexp
	settings    []setting
}

// setting is a part of a glob that names a param, or the impl, the backend or the threads.
type setting struct {
	key   string
	value *regexp.Regexp
}

var settingPart = regexp.MustCompile(`^([^=:]+)[=:]([^=:].*)$`)

// NewBenchmarkGlob compiles a pattern.
func NewBenchmarkGlob(pattern string) BenchmarkGlob {
	var g BenchmarkGlob
	var bareParts []string
	for i, part := range strings.Split(pattern, "/") {
		if found := settingPart.FindStringSubmatch(part); found != nil && i > 0 {
			g.settings = append(g.settings, setting{found[1], glob.Compile(found[2])})
		} else {
			bareParts = append(bareParts, part)
		}
	}
	g.names = spellings(pattern)
	g.whole = glob.Compile(g.names...)
	if g.settings != nil {
		bare := spellings(strings.Join(bareParts, "/"))
		g.names, g.bare = append(g.names, bare...), glob.Compile(bare...)
	}
	return g
}

func spellings(pattern string) []string {
	return slices.Compact([]string{pattern, strings.TrimPrefix(pattern, "Benchmark")})
}

// Names returns plain globs for the stored names of all that g may match.
func (g BenchmarkGlob) Names() []string { return g.names }

// Matches reports whether g selects a series.
func (g BenchmarkGlob) Matches(s *schema.Series) bool {
	if g.whole.MatchString(s.Benchmark) {
		return true
	}
	if g.bare == nil || !g.bare.MatchString(s.Benchmark) {
		return false
	}
	params := s.Params.Labels()
	params.Set("impl", s.Impl)
	params.Set("backend", s.Backend)
	if params["threads"] == "" {
		params["threads"] = strconv.Itoa(s.Threads)
	}
	return !slices.ContainsFunc(g.settings, func(wanted setting) bool {
		value, has := params[wanted.key]
		return !has || !wanted.value.MatchString(value)
	})
}
