// Package cruntime holds the C file that "profcov runtime" writes.
package cruntime

import _ "embed"

// Source is the file's text. It has a folder of its own, since Go allows C files in a package only for cgo.
//
//go:embed c/profcov_runtime.c
var Source string
