package sample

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

// Rename changes the names of functions wherever they are used, and adds up those that get the same name.
// It is for profiles whose contexts are no more than the function itself.
func (p *Profile) Rename(newName func(Name) Name) {
	p.rewrite(func(f *Function) {
		f.Name = newName(f.Name)
		if len(f.Context) > 0 {
			f.Context = []Frame{{Name: f.Name}}
		}
		for _, line := range f.Lines {
			for i := range line.Calls {
				line.Calls[i].Name = newName(line.Calls[i].Name)
			}
		}
	})
	p.Functions = Fold(p.Functions)
}

// rewrite lets change alter the keys of every function, inlined or not, and then puts the lists in order again.
func (p *Profile) rewrite(change func(*Function)) {
	for _, f := range p.Functions {
		f.Walk(change)
		f.Normalize()
	}
}
