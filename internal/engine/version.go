package engine

import "runtime/debug"

// released is set by the linker, in packages.
var released string

// Version is that of profcov's module, or of the commit that was built, in this program or one that imports it.
func Version() string {
	if released != "" {
		return released
	}
	if info, known := debug.ReadBuildInfo(); known {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/profcov/profcov" && module.Version != "" && module.Version != "(devel)" {
				return module.Version
			}
		}
	}
	return "(development build)"
}
