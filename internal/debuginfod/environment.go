package debuginfod

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/profcov/profcov/internal/fileio"
)

const defaultTimeout = 90 * time.Second

// FromEnvironment returns the client that the DEBUGINFOD_ variables describe, or says which of them is wrong.
func FromEnvironment(getenv func(string) string) (*Client, error) {
	servers, err := parseServers(getenv("DEBUGINFOD_URLS"))
	if err != nil {
		return nil, fmt.Errorf("DEBUGINFOD_URLS: %w", err)
	}
	cache, err := cacheFolder(getenv("DEBUGINFOD_CACHE_PATH"))
	if err != nil {
		return nil, fmt.Errorf("set DEBUGINFOD_CACHE_PATH, since %w", err)
	}
	timeout, err := parseTimeout(getenv("DEBUGINFOD_TIMEOUT"))
	if err != nil {
		return nil, fmt.Errorf("DEBUGINFOD_TIMEOUT: %w", err)
	}
	header, err := readHeader(getenv("DEBUGINFOD_HEADERS_FILE"))
	if err != nil {
		return nil, fmt.Errorf("DEBUGINFOD_HEADERS_FILE: %w", err)
	}
	return &Client{Servers: servers, Cache: cache, Timeout: timeout, Header: header}, nil
}

// parseServers reads URLs with spaces between them. One without a scheme is taken for http.
func parseServers(list string) (servers []*url.URL, err error) {
	for i, word := range strings.Fields(list) {
		// elfutils, which shares the variable, puts its rules for signatures among the servers.
		if strings.HasPrefix(word, "ima:") {
			continue
		}
		if !strings.Contains(word, "://") {
			word = "http://" + word
		}
		server, err := url.Parse(word)
		if err != nil || !slices.Contains([]string{"http", "https", "file"}, server.Scheme) {
			// The word is not shown, since it may hold a password.
			return nil, fmt.Errorf("entry %d is not an http, https or file URL", i+1)
		}
		servers = append(servers, server)
	}
	return servers, nil
}

// cacheFolder returns the chosen folder, or else the one that LLVM's tools use.
func cacheFolder(chosen string) (string, error) {
	if chosen != "" {
		return chosen, nil
	}
	caches, err := os.UserCacheDir()
	return filepath.Join(caches, "llvm-debuginfod", "client"), err
}

func parseTimeout(text string) (time.Duration, error) {
	if text == "" {
		return defaultTimeout, nil
	}
	seconds, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("expected a whole number of seconds, found %q", text)
	}
	return time.Duration(max(seconds, 0)) * time.Second, nil
}

// readHeader reads a file of "Name: value" lines, unless the path is empty.
func readHeader(path string) (http.Header, error) {
	header := http.Header{}
	if path == "" {
		return header, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range fileio.Lines(fileio.Text(data)) {
		name, value, hasColon := strings.Cut(strings.TrimSpace(line), ":")
		switch {
		case name == "" && !hasColon:
		case name == "" || !hasColon || strings.ContainsAny(name, " \t"):
			// The line is not shown, since it may hold a token.
			return nil, fmt.Errorf("could not parse debuginfod header: %s:%d; expected 'Name: value'", path, i+1)
		default:
			header.Add(name, strings.TrimSpace(value))
		}
	}
	return header, nil
}
