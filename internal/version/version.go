// Package version says which profcov this is.
package version

import "runtime/debug"

const modulePath = "github.com/profcov/profcov"

// released is set by the linker when packages are built.
var released string

// String returns the version of profcov's module or commit, whether this program is profcov or imports it.
func String() string {
	if released != "" {
		return released
	}
	if info, known := debug.ReadBuildInfo(); known {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == modulePath && module.Version != "" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return "(development build)"
}
