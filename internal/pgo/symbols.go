package pgo

import (
	"github.com/profcov/profcov/internal/diag"
	"github.com/profcov/profcov/internal/input"
	"github.com/profcov/profcov/internal/load"
	"github.com/profcov/profcov/internal/object"
	"github.com/profcov/profcov/internal/symtab"
)

// symbolCache reads the symbol table of a binary when it is first needed, and adds its names to a table.
type symbolCache struct {
	names  *symtab.Table
	tables map[*load.Binary]*symbolTable
	// problems are of binaries that could not be read again. Their tables are empty.
	problems diag.List
}

// symbolTable is the functions of one binary.
type symbolTable struct {
	symtab.Symbols
	// addressOf has their addresses by name hash.
	addressOf map[uint64]uint64
}

func newSymbolCache(names *symtab.Table) *symbolCache {
	return &symbolCache{names: names, tables: map[*load.Binary]*symbolTable{}}
}

func (c *symbolCache) of(b *load.Binary) *symbolTable {
	if table := c.tables[b]; table != nil {
		return table
	}
	table := &symbolTable{addressOf: map[uint64]uint64{}}
	if err := b.Reopen(func(file *object.File) { table.Symbols = file.Symbols() }); err != nil {
		c.problems = append(c.problems, input.Unsearchable(err))
	}
	for _, symbol := range table.Symbols {
		table.addressOf[symtab.Hash(symbol.Name)] = symbol.Address
	}
	c.names.AddSymbols(table.Symbols)
	c.tables[b] = table
	return table
}
