package debuginfod

import (
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const testID = "\x01\x23\x45\x67\x89\xab\xcd\xef"

// elfWithID returns an ELF file that has nothing but a note with a build ID of 8 bytes.
func elfWithID(id string) []byte {
	le := binary.LittleEndian
	const noteAt, noteSize, sectionsAt = 64, 24, 96
	file := make([]byte, sectionsAt+2*64)
	copy(file, "\x7fELF\x02\x01\x01")
	le.PutUint16(file[16:], 2)
	le.PutUint64(file[40:], sectionsAt)
	le.PutUint16(file[58:], 64)
	le.PutUint16(file[60:], 2)
	le.PutUint16(file[62:], 1)
	copy(file[noteAt:], "\x04\x00\x00\x00\x08\x00\x00\x00\x03\x00\x00\x00GNU\x00"+id)
	note := file[sectionsAt+64:]
	le.PutUint32(note[4:], 7)
	le.PutUint64(note[24:], noteAt)
	le.PutUint64(note[32:], noteSize)
	return file
}

// clientOf returns a client with an empty cache, for a server that runs each handler.
func clientOf(t *testing.T, handlers ...http.HandlerFunc) *Client {
	var urls []string
	for _, handler := range handlers {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		urls = append(urls, server.URL)
	}
	folder := t.TempDir()
	headers := filepath.Join(folder, "headers")
	if err := os.WriteFile(headers, []byte("\ufeffX-Team: blue\r\n\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	environment := map[string]string{
		"DEBUGINFOD_URLS":         strings.Join(urls, " "),
		"DEBUGINFOD_CACHE_PATH":   filepath.Join(folder, "cache"),
		"DEBUGINFOD_HEADERS_FILE": headers,
	}
	client, err := FromEnvironment(func(name string) string { return environment[name] })
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestFetchAsksEachServerAndThenUsesTheCache(t *testing.T) {
	broken := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }
	client := clientOf(t, http.NotFound, broken, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/buildid/0123456789abcdef/debuginfo" && r.Header.Get("X-Team") == "blue" {
			w.Write(elfWithID(testID))
		}
	})
	path, problems := client.Fetch(t.Context(), testID)
	if path == "" || len(problems) != 1 || !strings.Contains(problems[0].Message, "502") {
		t.Fatalf("got %q and %v", path, problems)
	}
	client.Servers = nil
	if again, _ := client.Fetch(t.Context(), testID); again != path {
		t.Errorf("the cache gives %q, want %q", again, path)
	}
}

func TestABadAnswerIsNotCached(t *testing.T) {
	for name, handler := range map[string]http.HandlerFunc{
		"another build": func(w http.ResponseWriter, _ *http.Request) { w.Write(elfWithID("87654321")) },
		"a login page":  func(w http.ResponseWriter, _ *http.Request) { w.Write([]byte("<html>")) },
		"no end":        func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"cut short": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			w.Write(elfWithID(testID))
		},
	} {
		client := clientOf(t, handler)
		client.Timeout = 200 * time.Millisecond
		path, problems := client.Fetch(t.Context(), testID)
		cached, _ := os.ReadDir(client.Cache)
		if path != "" || len(problems) != 1 || len(cached) > 0 {
			t.Errorf("%s: got %q and %v, and the cache has %v", name, path, problems, cached)
		}
	}
}

// The number is what the xxHash library gives for this text.
func TestCacheNameIsLLVMs(t *testing.T) {
	if got, want := cacheName("buildid/0123456789abcdef/debuginfo"), "llvmcache-16755599781799401594"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABadVariableIsNamed(t *testing.T) {
	for name, value := range map[string]string{
		"DEBUGINFOD_URLS":         "gopher://server",
		"DEBUGINFOD_TIMEOUT":      "soon",
		"DEBUGINFOD_HEADERS_FILE": filepath.Join(t.TempDir(), "absent"),
	} {
		environment := map[string]string{"DEBUGINFOD_CACHE_PATH": "cache", name: value}
		_, err := FromEnvironment(func(name string) string { return environment[name] })
		if err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("%s=%s: got %v", name, value, err)
		}
	}
}
