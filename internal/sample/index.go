package sample

import (
	"github.com/profcov/profcov/internal/hashtab"
)

// An Index finds functions by identity: by context, or by name if they have none.
// Like a compiler, it takes a hash of 64 bits for the identity.
type Index struct {
	// Functions are those that were new to Intern, in order.
	Functions []*Function
	// ByMD5 makes a name the same as its hash, which is slower. Set it before the first use.
	ByMD5 bool

	positions hashtab.Index
}

// NewIndex returns an empty index with room for n functions. It grows as needed.
func NewIndex(n int) *Index {
	x := &Index{Functions: make([]*Function, 0, n)}
	x.positions.Reserve(n)
	return x
}

// Intern returns the position of the function with f's identity. If there is none, f is added.
func (x *Index) Intern(f *Function) (position int, isNew bool) {
	position, isNew = x.positions.Intern(x.key(f), len(x.Functions))
	if isNew {
		x.Functions = append(x.Functions, f)
	}
	return position, isNew
}

// Find returns the position of the function with f's identity.
func (x *Index) Find(f *Function) (position int, found bool) { return x.positions.Get(x.key(f)) }

func (x *Index) key(f *Function) uint64 {
	key := x.hash(f.Name)
	for _, frame := range f.Context {
		key = hashtab.Mix(hashtab.Mix(key, x.hash(frame.Name)), frame.At.packed())
	}
	return key
}

func (x *Index) hash(name Name) uint64 {
	if x.ByMD5 {
		return name.Hash()
	}
	return name.Key()
}
