package opencl

import (
	"context"
	"regexp"
	"strings"

	"github.com/benchdb/benchdb/kernels/internal/gpu"
	"github.com/benchdb/benchdb/kernels/internal/source"
)

var (
	comment = regexp.MustCompile(`//.*|(?s:/\*.*?\*/)`)
	entry   = regexp.MustCompile(`\b(?:__)?kernel\b[^;{]*?\bvoid\s+(\w+)\s*\(([^)]*)\)`)
)

// readUserKernels leaves compiling them until they are bound, when there is a device.
func (d *driver) readUserKernels(_ context.Context, path string, otherOps []string) (users []gpu.UserKernel, err error) {
	variants, err := source.Read(path)
	if err != nil {
		return nil, err
	}
	parameters := map[string]int{}
	for _, found := range entry.FindAllStringSubmatch(comment.ReplaceAllString(variants[0].Text, ""), -1) {
		parameters[found[1]] = 1 + strings.Count(found[2], ",")
	}
	for _, k := range variants {
		user, err := gpu.NewUserKernel(k, parameters, otherOps, "__kernel")
		if err != nil {
			return nil, err
		}
		d.sources[k.Key()] = k
		users = append(users, user)
	}
	return users, nil
}
