// Package wasm runs a WebAssembly module, and keeps its memory.
package wasm

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/profcov/profcov/internal/diag"
)

// Command is a module with all that it may see.
type Command struct {
	// Args starts with the module's path. With Invoke, the others are numbers for that export.
	Args   []string
	Invoke string
	// Folders are HOST or HOST::GUEST, and Env is NAME=VALUE.
	Folders, Env   []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Result is how a module ended.
type Result struct {
	Memory []byte
	Status int
	// Trap is nil if it returned or exited.
	Trap error
}

// trapStatus is that of an aborted process.
const trapStatus = 134

func cannotRun(path, format string, args ...any) error {
	return diag.Errorf(diag.RunFailed, format, args...).In(path).
		WithFix("run it in its own host, save its memory to a file, and give that to profcov report --memory")
}

// Run returns early if ctx ends, and leaves the module running: checking for that in its loops would slow them.
func Run(ctx context.Context, c *Command) (result *Result, err error) {
	type outcome struct {
		result *Result
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := c.run(ctx)
		done <- outcome{result, err}
	}()
	select {
	case o := <-done:
		return o.result, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Command) run(ctx context.Context) (*Result, error) {
	path := c.Args[0]
	code, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.From(err, diag.InputUnreadable)
	}
	features := api.CoreFeaturesV2 | experimental.CoreFeaturesThreads | experimental.CoreFeaturesTailCall |
		experimental.CoreFeaturesExtendedConst | experimental.CoreFeaturesExceptionHandling
	runtime := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(features))
	defer runtime.Close(ctx)
	compiled, err := runtime.CompileModule(ctx, code)
	if err != nil {
		return nil, cannotRun(path, "wazero cannot run this module: %v", err)
	}
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	var module api.Module
	if err = provideImports(ctx, runtime, compiled); err == nil {
		module, err = runtime.InstantiateModule(ctx, compiled, config)
	}
	if err != nil {
		return nil, cannotRun(path, "the module cannot start with WASI alone: %v", err)
	}
	return c.call(ctx, module)
}

func (c *Command) config() (wazero.ModuleConfig, error) {
	files := wazero.NewFSConfig()
	for _, folder := range c.Folders {
		host, guest, _ := strings.Cut(folder, "::")
		if _, err := os.ReadDir(host); err != nil {
			return nil, diag.From(err, diag.InputUnreadable)
		}
		files = files.WithDirMount(host, cmp.Or(guest, filepath.ToSlash(host)))
	}
	config := wazero.NewModuleConfig().WithStartFunctions().WithArgs(c.Args...).WithFSConfig(files).
		WithStdin(c.Stdin).WithStdout(c.Stdout).WithStderr(c.Stderr).WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		config = config.WithEnv(name, value)
	}
	return config, nil
}

// provideImports adds WASI, and empty functions for the calls that some compilers make to the missing profile runtime.
func provideImports(ctx context.Context, runtime wazero.Runtime, compiled wazero.CompiledModule) error {
	stubs := runtime.NewHostModuleBuilder("env")
	for _, f := range compiled.ImportedFunctions() {
		if from, name, _ := f.Import(); from == "env" && strings.HasPrefix(name, "__llvm_profile_") && len(f.ResultTypes()) == 0 {
			stubs.NewFunctionBuilder().WithGoFunction(api.GoFunc(func(context.Context, []uint64) {}), f.ParamTypes(), nil).Export(name)
		}
	}
	if _, err := stubs.Instantiate(ctx); err != nil {
		return err
	}
	_, err := wasi_snapshot_preview1.Instantiate(ctx, runtime)
	return err
}

func (c *Command) call(ctx context.Context, module api.Module) (*Result, error) {
	name := cmp.Or(c.Invoke, "_start")
	entry := module.ExportedFunction(name)
	if entry == nil {
		return nil, diag.Errorf(diag.RunFailed, "the module exports no function %s", name).In(c.Args[0]).
			WithItems(slices.Collect(maps.Keys(module.ExportedFunctionDefinitions()))).WithFix("choose one of its exports with --invoke")
	}
	arguments, err := c.arguments(entry.Definition().ParamTypes())
	if err != nil {
		return nil, err
	}
	if initialize := module.ExportedFunction("_initialize"); initialize != nil && name != "_initialize" {
		_, err = initialize.Call(ctx)
	}
	var values []uint64
	if err == nil {
		values, err = entry.Call(ctx, arguments...)
	}
	for i, kind := range entry.Definition().ResultTypes() {
		if i < len(values) {
			fmt.Fprintln(c.Stdout, decode(kind, values[i]))
		}
	}
	result := new(Result)
	if exit, exited := errors.AsType[*sys.ExitError](err); exited {
		result.Status = int(min(exit.ExitCode(), 255))
	} else if err != nil {
		result.Status, result.Trap = trapStatus, err
	}
	// A module without a memory gives a nil pointer inside the interface.
	if memory := module.Memory(); memory != nil && !reflect.ValueOf(memory).IsNil() {
		result.Memory, _ = memory.Read(0, memory.Size())
	}
	return result, nil
}

// arguments are 0 where none is given.
func (c *Command) arguments(kinds []api.ValueType) ([]uint64, error) {
	values, given := make([]uint64, len(kinds)), c.Args[1:]
	if c.Invoke == "" {
		return values, nil
	}
	if len(given) > len(kinds) {
		return nil, fmt.Errorf("%s takes %s, not %d", c.Invoke, diag.Count(len(kinds), "argument"), len(given))
	}
	for i, text := range given {
		whole, notWhole := strconv.ParseInt(text, 0, 64)
		real, notReal := strconv.ParseFloat(text, 64)
		switch kind := kinds[i]; {
		case kind == api.ValueTypeI32 && notWhole == nil && whole >= math.MinInt32 && whole <= math.MaxUint32:
			values[i] = api.EncodeU32(uint32(whole))
		case kind == api.ValueTypeI64 && notWhole == nil:
			values[i] = api.EncodeI64(whole)
		case kind == api.ValueTypeF32 && notReal == nil:
			values[i] = api.EncodeF32(float32(real))
		case kind == api.ValueTypeF64 && notReal == nil:
			values[i] = api.EncodeF64(real)
		default:
			return nil, fmt.Errorf("argument %d of %s is an %s, not %q", i+1, c.Invoke, api.ValueTypeName(kind), text)
		}
	}
	return values, nil
}

func decode(kind api.ValueType, value uint64) any {
	switch kind {
	case api.ValueTypeI32:
		return api.DecodeI32(value)
	case api.ValueTypeF32:
		return api.DecodeF32(value)
	case api.ValueTypeF64:
		return api.DecodeF64(value)
	}
	return int64(value)
}
