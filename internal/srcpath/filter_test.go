package srcpath

import "testing"

func TestAFolderThatOnlyLooksLikeAToolchainsIsKept(t *testing.T) {
	for path, want := range map[string]Verdict{
		"tools/lib/clang/driver.c":                      Kept,
		"tools/lib/clang/include/driver.h":              Kept,
		"lib/gcc/plugin.c":                              Kept,
		"include/c++/wrapper.hpp":                       Kept,
		"include/c++/3d.hpp":                            Kept,
		"lib/rustlib/src/lib.rs":                        Kept,
		"src/cargo/registry/index.rs":                   Kept,
		"src/Modules/CMakeProject.cpp":                  Kept,
		"src/_deps/graph.c":                             Kept,
		"llvm/lib/clang/22/include/stddef.h":            Toolchain,
		"arm/lib/gcc/arm-none-eabi/12.2/include/a.h":    Toolchain,
		"llvm/include/c++/v1/vector":                    Toolchain,
		"gcc/include/c++/12/bits/move.h":                Toolchain,
		"rust/lib/rustlib/src/rust/library/core/lib.rs": Toolchain,
		"cargo/registry/src/index-1/log-0.4/lib.rs":     Toolchain,
		"share/cargo/registry/log-0.4.17/src/lib.rs":    Toolchain,
		"cmake/Modules/CMakeCCompilerABI.c":             Toolchain,
		"build/_deps/fmt-src/src/os.cc":                 Toolchain,
	} {
		// The current folder may be the project's, or its build folder.
		for _, root := range []string{"/home/app", "/home/app/out"} {
			filter := Filter{Root: root}
			if got := filter.Judge("/home/app/"+path, map[string]bool{}); got != want {
				t.Errorf("%s from %s: verdict %d, want %d", path, root, got, want)
			}
		}
	}
}
