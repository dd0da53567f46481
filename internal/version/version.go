// Package version says which benchdb this is.
package version

import (
	"regexp"
	"runtime/debug"
	"strings"
)

// release is set by the linker in release archives.
var release string

// String returns the release, else the module version that Go recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "0.1.0-dev"
}

// Ref returns the tag of this release, or else the branch that releases come from.
func Ref() string {
	if tag := "v" + strings.TrimPrefix(String(), "v"); releaseTag.MatchString(tag) {
		return tag
	}
	return "main"
}

var releaseTag = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
