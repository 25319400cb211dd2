package pipeline

import (
	"context"

	"github.com/profcov/profcov/internal/capture/demangler"
	"github.com/profcov/profcov/internal/config"
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/symtab"
)

// spellNames has the user's demangler, if there is one, spell all names of a table. An operation calls it once,
// when the table is complete.
func spellNames(ctx context.Context, names *symtab.Table, options *config.Options) diag.List {
	if len(options.Demangler) == 0 {
		return nil
	}
	problems := names.Resolve(ctx)
	spellings, err := demangler.Run(ctx, options.Demangler, names.Symbols())
	if err != nil {
		return append(problems, diag.Errorf(diag.DemanglerFailed, "the demangler failed: %v", err).
			In(options.Demangler[0]).
			WithFix("give --demangler a program that reads names from standard input, and writes one line for each"))
	}
	names.SetSpellings(spellings)
	return problems
}
