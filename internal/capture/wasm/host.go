package wasm

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/profcov/profcov/internal/diag"
)

// provideWASI adds WASI to a runtime, and returns a test for the imports that it satisfies.
func provideWASI(ctx context.Context, runtime wazero.Runtime) (isProvided func(imported) bool, err error) {
	if _, err := wasi_snapshot_preview1.Instantiate(ctx, runtime); err != nil {
		return nil, err
	}
	functions := runtime.Module(wasi_snapshot_preview1.ModuleName).ExportedFunctionDefinitions()
	return func(item imported) bool {
		return item.module == wasi_snapshot_preview1.ModuleName && functions[item.name] != nil
	}, nil
}

// provideStandIns adds to a runtime all else that a module imports. The compiled module is that of r.code.
func (r *redirected) provideStandIns(ctx context.Context, runtime wazero.Runtime, compiled wazero.CompiledModule) error {
	if at := slices.IndexFunc(r.foreign, isForDynamicLinker); at >= 0 {
		return fmt.Errorf("it is a shared library, and only a dynamic linker can give it %s", r.foreign[at])
	}
	stubs := runtime.NewHostModuleBuilder(stubsModule)
	for _, f := range compiled.ImportedFunctions() {
		from, name, _ := f.Import()
		index, err := strconv.Atoi(name)
		if from != stubsModule || err != nil || index < 0 || index >= len(r.foreign) {
			continue
		}
		item := r.foreign[index]
		stubs.NewFunctionBuilder().WithGoFunction(stubFor(item, f), f.ParamTypes(), f.ResultTypes()).
			WithName(item.String()).Export(name)
	}
	if _, err := stubs.Instantiate(ctx); err != nil {
		return err
	}
	_, err := runtime.InstantiateWithConfig(ctx, r.storage(), wazero.NewModuleConfig().WithName(storageModule))
	return err
}

// isForDynamicLinker recognises the addresses that position-independent code asks for.
// With zeros for those, its data, its stack and its counters would lie on each other.
func isForDynamicLinker(item imported) bool {
	isBase := item.name == "__memory_base" || item.name == "__table_base" || item.name == "__stack_pointer"
	return item.kind == globalKind && (isBase || strings.HasPrefix(item.module, "GOT."))
}

// stubFor returns a function that traps with the name of an import. The calls that
// compilers make to the missing profile runtime do nothing instead.
func stubFor(item imported, definition api.FunctionDefinition) api.GoFunc {
	if item.module == "env" && strings.HasPrefix(item.name, "__llvm_profile_") && len(definition.ResultTypes()) == 0 {
		return func(context.Context, []uint64) {}
	}
	return func(context.Context, []uint64) {
		// A panic is how wazero lets a host's function trap.
		panic(fmt.Errorf("the module called the import %s, which only its own host has", item))
	}
}

// explainGlobals names the imported globals. Reading one cannot be made to trap, so the module runs on with a zero.
func (r *redirected) explainGlobals(path string) diag.List {
	var names []string
	for _, item := range r.foreign {
		if item.kind == globalKind {
			names = append(names, item.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	note := diag.New(diag.Note, diag.ImportAssumed, "its imported globals start as 0; its own host may give other values")
	return diag.List{note.In(path).WithItems(names)}
}
