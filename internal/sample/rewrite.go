package sample

import "slices"

// KeepDiscriminatorBits clears all but the lowest bits of each discriminator, and adds up what then coincides.
// A pass of the code generator sees a flow-sensitive profile this way, without the bits of later passes.
func (p *Profile) KeepDiscriminatorBits(bits int) {
	mask := uint32(uint64(1)<<bits - 1)
	p.rewrite(func(f *Function) {
		for i := range f.Lines {
			f.Lines[i].Discriminator &= mask
		}
		for i := range f.Inlined {
			f.Inlined[i].At.Discriminator &= mask
		}
		for i := range f.VTables {
			f.VTables[i].Discriminator &= mask
		}
	})
}

// Rename changes the names of functions and virtual tables everywhere, and adds up those that get the same name.
func (p *Profile) Rename(newName func(Name) Name) {
	p.rewrite(func(f *Function) {
		f.Name = newName(f.Name)
		f.Context = slices.Clone(f.Context)
		for i := range f.Context {
			f.Context[i].Name = newName(f.Context[i].Name)
		}
		for _, site := range f.VTables {
			renameTargets(site.Tables, newName)
		}
		for _, line := range f.Lines {
			renameTargets(line.Calls, newName)
		}
	})
	p.Functions = Fold(p.Functions)
}

func renameTargets(targets []Target, newName func(Name) Name) {
	for i := range targets {
		targets[i].Name = newName(targets[i].Name)
	}
}

// rewrite lets change alter the keys of every function, inlined or not, and then puts the lists in order again.
func (p *Profile) rewrite(change func(*Function)) {
	for _, f := range p.Functions {
		f.Walk(change)
		f.Normalize()
	}
}
