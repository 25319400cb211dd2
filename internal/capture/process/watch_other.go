//go:build !linux

package process

// profilePattern lets the runtime add to a profile whose process ID has been used before.
const profilePattern = "%p-%m.profraw"

// watch learns nothing here: only Linux tells who a process is as it creates its profile.
func watch(string) (stop func() map[string]Process) {
	return func() map[string]Process { return map[string]Process{} }
}
