// Package wasm runs a WebAssembly module, and keeps its memory, so that
// its counters can be read even if it has no profile runtime or ends in a trap.
// The module gets WASI. Any other function that it imports traps when it is called.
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
	// Memory is the module's whole memory, or nil if it has none. The caller owns it.
	Memory []byte
	// Status is the exit status, as a shell would give it for a native program.
	Status int
	// Trap is nil if it returned or exited.
	Trap error
	// Problems says what was made up in place of the module's own host.
	Problems diag.List
}

// trapStatus is that of an aborted process.
const trapStatus = 134

func cannotRun(path, format string, args ...any) error {
	return diag.Errorf(diag.RunFailed, format, args...).In(path).
		WithFix("run it in its own host, save its memory to a file, and give that to profcov report --memory")
}

// Run runs a module to its end. Only one that cannot start is an error; one that traps has a Result.
// It returns early if ctx ends, and leaves the module running: checking for that in its loops would slow them.
func Run(ctx context.Context, c *Command) (result *Result, err error) {
	type outcome struct {
		result *Result
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		result, err := c.run(ctx)
		done <- outcome{result: result, err: err}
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
	isProvided, err := provideWASI(ctx, runtime)
	if err != nil {
		return nil, cannotRun(path, "wazero cannot provide WASI: %v", err)
	}
	redirected := redirectImports(code, isProvided)
	compiled, err := runtime.CompileModule(ctx, redirected.code)
	if err != nil {
		return nil, cannotRun(path, "wazero cannot run this module: %v", err)
	}
	config, err := c.config()
	if err != nil {
		return nil, err
	}
	if err := redirected.provideStandIns(ctx, runtime, compiled); err != nil {
		return nil, cannotRun(path, "the module cannot start outside its own host: %v", err)
	}
	module, err := runtime.InstantiateModule(ctx, compiled, config.WithName(""))
	if err != nil {
		return nil, cannotRun(path, "the module cannot start outside its own host: %v", err)
	}
	result, err := c.call(ctx, module)
	if err != nil {
		return nil, err
	}
	result.Problems = redirected.explainGlobals(path)
	return result, nil
}

// config gives the module its arguments, folders, streams and variables. It starts no function; call does that.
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
		WithStdin(c.Stdin).WithStdout(c.Stdout).WithStderr(c.Stderr).
		WithSysWalltime().WithSysNanotime().WithSysNanosleep().WithRandSource(rand.Reader)
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		config = config.WithEnv(name, value)
	}
	return config, nil
}

// call runs the chosen export, and prints what it returns.
func (c *Command) call(ctx context.Context, module api.Module) (*Result, error) {
	name := cmp.Or(c.Invoke, "_start")
	entry := module.ExportedFunction(name)
	if entry == nil {
		exports := slices.Collect(maps.Keys(module.ExportedFunctionDefinitions()))
		return nil, diag.Errorf(diag.RunFailed, "the module exports no function %s", name).In(c.Args[0]).
			WithItems(exports).WithFix("choose one of its exports with --invoke")
	}
	arguments, err := c.arguments(entry.Definition().ParamTypes())
	if err != nil {
		return nil, err
	}
	// A library runs its constructors in _initialize.
	if initialize := module.ExportedFunction("_initialize"); initialize != nil && name != "_initialize" {
		if _, err := initialize.Call(ctx); err != nil {
			return resultOf(module, err), nil
		}
	}
	values, err := entry.Call(ctx, arguments...)
	for i, kind := range entry.Definition().ResultTypes() {
		if i < len(values) {
			fmt.Fprintln(c.Stdout, decode(kind, values[i]))
		}
	}
	return resultOf(module, err), nil
}

// resultOf describes a module whose last call ended with err, which is an exit, a trap or nil.
func resultOf(module api.Module, err error) *Result {
	result := new(Result)
	if exit, exited := errors.AsType[*sys.ExitError](err); exited {
		result.Status = int(min(exit.ExitCode(), 255))
	} else if err != nil {
		result.Status = trapStatus
		result.Trap = err
	}
	// A module without a memory gives a nil pointer inside the interface.
	if memory := module.Memory(); memory != nil && !reflect.ValueOf(memory).IsNil() {
		result.Memory, _ = memory.Read(0, memory.Size())
	}
	return result
}

// arguments converts the user's numbers for an export with the given parameters. Those that are left out are 0.
func (c *Command) arguments(kinds []api.ValueType) ([]uint64, error) {
	values := make([]uint64, len(kinds))
	if c.Invoke == "" {
		return values, nil
	}
	given := c.Args[1:]
	if len(given) > len(kinds) {
		return nil, fmt.Errorf("%s takes %s, not %d", c.Invoke, diag.Count(len(kinds), "argument"), len(given))
	}
	for i, text := range given {
		value, valid := encode(kinds[i], text)
		if !valid {
			return nil, fmt.Errorf("argument %d of %s is an %s, not %q",
				i+1, c.Invoke, api.ValueTypeName(kinds[i]), text)
		}
		values[i] = value
	}
	return values, nil
}

// encode converts a number to wazero's form. An i32 may be given with or without a sign.
func encode(kind api.ValueType, text string) (value uint64, valid bool) {
	switch kind {
	case api.ValueTypeI32:
		n, err := strconv.ParseInt(text, 0, 64)
		return api.EncodeU32(uint32(n)), err == nil && n >= math.MinInt32 && n <= math.MaxUint32
	case api.ValueTypeI64:
		n, err := strconv.ParseInt(text, 0, 64)
		return api.EncodeI64(n), err == nil
	case api.ValueTypeF32:
		x, err := strconv.ParseFloat(text, 64)
		return api.EncodeF32(float32(x)), err == nil
	case api.ValueTypeF64:
		x, err := strconv.ParseFloat(text, 64)
		return api.EncodeF64(x), err == nil
	}
	return 0, false
}

// decode converts a value from wazero's form to a number that prints as its type should.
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
