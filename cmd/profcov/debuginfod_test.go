package main

import (
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/profcov/profcov/internal/testkit"
)

// Binaries with build IDs of several lengths come from elfutils' server, and LLVM finds them in profcov's cache.
func TestBinariesComeFromDebuginfod(t *testing.T) {
	testkit.Need(t, "clang-22", "llvm-cov-22", "llvm-profdata-22", "debuginfod")
	folder := t.TempDir()
	sh := shellIn(t, folder)
	writeFile(t, filepath.Join(folder, "m.c"), []byte("int main(void) { return 0; }\n"))
	sizes := []int{8, 20, 32, 48}
	for _, size := range sizes {
		sh(fmt.Sprintf(`mkdir -p served
			clang-22 -g -fprofile-instr-generate -fcoverage-mapping -mllvm -profile-correlate=binary \
				-Wl,--build-id=0x%[2]s m.c -o served/m%[1]d
			LLVM_PROFILE_FILE=m%[1]d.profraw served/m%[1]d`, size, strings.Repeat("a7", size)))
	}
	server := startDebuginfod(t, folder)

	for _, size := range sizes {
		merge := fmt.Sprintf("merge --correlate=binary --debuginfod m%d.profraw -o m.profdata", size)
		report := "report -debuginfod -instr-profile m.profdata"
		online := "export no_proxy=127.0.0.1 DEBUGINFOD_URLS=" + server + " DEBUGINFOD_CACHE_PATH="
		offline := "export DEBUGINFOD_URLS= DEBUGINFOD_CACHE_PATH="
		// The server takes requests before it has indexed its files.
		sh(online + "merging\n" +
			"for _ in $(seq 100); do profcov llvm-profdata " + merge + " && exit; sleep 0.2; done; false")
		ours := sh(online + "reporting; profcov llvm-cov " + report)
		sh(offline + "merging; llvm-profdata-22 " + merge)
		theirs := sh(offline + "reporting; llvm-cov-22 " + report)
		if ours != theirs || !strings.Contains(ours, "100.00%") {
			t.Errorf("an ID of %d bytes: got\n%s\nwant\n%s", size, ours, theirs)
		}
		// Without the flag, nothing is fetched.
		sh(online + "unasked; profcov llvm-cov report -debug-file-directory=. -instr-profile m.profdata && exit 1\n" +
			"test ! -e unasked")
	}
}

// onlyLoopback is a library that keeps a server to 127.0.0.1. Debian 12's debuginfod has no flag for that.
const onlyLoopback = `
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int socket, const struct sockaddr *address, socklen_t size) {
  if (address->sa_family == AF_INET) inet_pton(AF_INET, "127.0.0.1", &((struct sockaddr_in *)address)->sin_addr);
  if (address->sa_family == AF_INET6)
    inet_pton(AF_INET6, "::ffff:127.0.0.1", &((struct sockaddr_in6 *)address)->sin6_addr);
  return syscall(SYS_bind, socket, address, size);
}
`

// startDebuginfod serves the files below folder/served until the test ends, and returns the server's URL.
func startDebuginfod(t *testing.T, folder string) string {
	writeFile(t, filepath.Join(folder, "loopback.c"), []byte(onlyLoopback))
	mustRun(t, folder, "clang-22", "-shared", "-fPIC", "loopback.c", "-o", "loopback.so")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address := listener.Addr().String()
	must(t, listener.Close())
	_, port, _ := net.SplitHostPort(address)

	server := exec.CommandContext(t.Context(), "debuginfod", "-F", "-c1", "-p", port, "-d", ":memory:", "served")
	server.Dir = folder
	// It would pass on what it lacks to the servers in its environment.
	server.Env = []string{"HOME=" + folder, "LD_PRELOAD=./loopback.so"}
	must(t, server.Start())
	t.Cleanup(func() { server.Wait() })
	for range 100 {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return "http://" + address
		}
		time.Sleep(100 * time.Millisecond)
	}
	t.Fatal("debuginfod does not listen")
	return ""
}
