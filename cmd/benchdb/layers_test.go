package main

import (
	"slices"
	"strings"
	"testing"
)

// Data flows one way, as docs/architecture.md draws it.
func TestPackages_ImportNothingDownstream(t *testing.T) {
	t.Parallel()
	const prefix = "github.com/benchdb/benchdb/internal/"
	for packages, banned := range map[string]string{
		"schema stats verdict kernels kernels/cpu gpu worker table": "store collect formats query present charts",
		"store":           "collect formats query present charts",
		"collect formats": "query present charts",
		"query":           "store trino collect formats table present charts",
	} {
		for name := range strings.FieldsSeq(packages) {
			imports := strings.Fields(program{t, "."}.output("go", "list", "-deps", prefix+name))
			for other := range strings.FieldsSeq(banned) {
				if slices.Contains(imports, prefix+other) {
					t.Errorf("%s imports %s", name, other)
				}
			}
		}
	}
}
