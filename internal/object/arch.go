package object

import "strings"

// SameArch compares a file's architecture with one that a user typed. Unless exact is set,
// the models of one family, such as armv7 and armv7s, are the same.
func SameArch(own, typed string, exact bool) bool {
	if exact && own != "aarch64" {
		return own == typed
	}
	return family(own) == family(typed)
}

// family gives the spellings and the models of an architecture one name.
func family(arch string) string {
	arch = strings.Replace(arch, "powerpc", "ppc", 1)
	switch {
	case arch == "amd64", arch == "x86_64h":
		return "x86_64"
	case arch == "arm64", arch == "arm64e":
		return "aarch64"
	case strings.HasPrefix(arch, "armv"):
		return "arm"
	case len(arch) == 4 && arch[0] == 'i' && strings.HasSuffix(arch, "86"):
		return "i386"
	case strings.HasPrefix(arch, "riscv"):
		return "riscv"
	}
	return strings.TrimSuffix(arch, "le")
}
