// Package debuginfod fetches binaries by build ID from the servers of that protocol.
//
// It takes LLVM's environment variables and shares LLVM's cache. It is the only package that goes to the network,
// and only the drop-in commands use it.
package debuginfod

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/fileio"
	"github.com/profcov/profcov/internal/object"
)

// Client knows where to ask, and where to keep the answers. Several processes may share one cache.
type Client struct {
	// Servers are asked in order. Each is an http, https or file URL.
	Servers []*url.URL
	Cache   string
	// Timeout bounds one download from start to end. It is 0 for no bound.
	Timeout time.Duration
	// Header goes with each request.
	Header http.Header
}

// errAbsent is the answer of a server that does not have a build ID.
var errAbsent = errors.New("not found")

// Fetch returns the path in the cache of the file with a build ID, which is raw bytes. It downloads the file unless
// the cache has it, and returns "" if no server has it. It warns of each server that failed, and asks the next.
func (c *Client) Fetch(ctx context.Context, id string) (path string, problems diag.List) {
	resource := fmt.Sprintf("buildid/%x/debuginfo", id)
	path = filepath.Join(c.Cache, cacheName(resource))
	if checkBuildID(path, id) == nil {
		return path, nil
	}
	for _, server := range c.Servers {
		address := server.JoinPath(resource)
		err := c.download(ctx, address, id, path)
		if err == nil {
			return path, problems
		}
		if err != errAbsent {
			problems = append(problems, diag.Warnf(diag.BinaryMissing, "cannot fetch %s: %v", address.Redacted(), err).
				WithFix("check DEBUGINFOD_URLS and DEBUGINFOD_CACHE_PATH, or name the binary itself"))
		}
	}
	return "", problems
}

// download puts a file at path only once it is whole and has the build ID.
func (c *Client) download(ctx context.Context, address *url.URL, id, path string) error {
	body, err := c.open(ctx, address)
	if err != nil {
		return err
	}
	defer body.Close()

	if err := os.MkdirAll(c.Cache, 0o777); err != nil {
		return err
	}
	partial, err := os.CreateTemp(c.Cache, ".download-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, body)
	if err := errors.Join(err, partial.Close()); err != nil {
		return err
	}
	if err := checkBuildID(partial.Name(), id); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// open starts to read what is at an address, or returns errAbsent.
func (c *Client) open(ctx context.Context, address *url.URL) (io.ReadCloser, error) {
	if address.Scheme == "file" {
		file, err := os.Open(address.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, errAbsent
		}
		return file, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header = c.Header
	response, err := (&http.Client{Timeout: c.Timeout}).Do(request)
	if err != nil {
		// The outer error only repeats the address.
		return nil, errors.Unwrap(err)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, errAbsent
	}
	return nil, fmt.Errorf("the server answers %s", response.Status)
}

// checkBuildID returns nil if the file at path is a binary with the build ID.
func checkBuildID(path, id string) error {
	return fileio.BorrowFile(path, func(data []byte) error {
		mismatch := errors.New("the answer is not a binary with that build ID")
		// A download has no files beside it, so it cannot be a thin archive.
		noMembers := func(string, func([]byte)) error { return fs.ErrNotExist }
		object.Parse(data, noMembers, func(file *object.File) {
			if file.BuildID == id {
				mismatch = nil
			}
		})
		return mismatch
	})
}
