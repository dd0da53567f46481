package formats

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/benchdb/benchdb/internal/proc"
)

// goMessages are the compiler's, by the package that they are about.
type goMessages struct {
	byPackage map[string]string
	last      string
}

var goMessage = regexp.MustCompile(`^\S+\.go:\d+(:\d+)?: `)

// take reports whether a line is the compiler's.
func (m *goMessages) take(text string) bool {
	if name, isHeading := strings.CutPrefix(text, "# "); isHeading {
		m.last, _, _ = strings.Cut(name, " ")
		return true
	}
	if m.last == "" || !goMessage.MatchString(text) {
		return false
	}
	if len(m.byPackage[m.last]) < proc.TailBytes {
		m.byPackage = with(m.byPackage, m.last, m.byPackage[m.last]+" "+text)
	}
	return true
}

// about returns those of a package, or else those of the last one, which it may have imported.
func (m *goMessages) about(pkg string) string {
	return cmp.Or(m.byPackage[pkg], m.byPackage[pkg+"_test"], m.byPackage[m.last])
}
