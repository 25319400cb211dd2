package heap

import "github.com/profcov/profcov/internal/hashtab"

// Key is equal for frames that the compiler takes for the same, whatever was inlined.
func Key(frames []Frame) (key uint64) {
	for _, f := range frames {
		key = hashtab.Mix(key, f.Function)
		key = hashtab.Mix(key, uint64(f.LineOffset)<<32|uint64(f.Column))
	}
	return key
}

// StackRef is equal for stacks that share their storage. Every function of a call has that call's stack, so
// whoever goes through all records remembers a stack by this, or takes quadratic time where inlining is deep.
type StackRef struct {
	first  *Frame
	frames int
}

// RefOf returns the StackRef of some frames.
func RefOf(stack []Frame) StackRef {
	if len(stack) == 0 {
		return StackRef{}
	}
	return StackRef{first: &stack[0], frames: len(stack)}
}

// stackKey has the Key of a stack's frames, and one that also tells how many of them are its first call.
type stackKey struct{ frames, withFirstCall uint64 }

// stackKeys has the keys that have been computed.
type stackKeys map[StackRef]stackKey

func (known stackKeys) of(stack []Frame) stackKey {
	key, isKnown := known[RefOf(stack)]
	if !isKnown {
		key.frames = Key(stack)
		key.withFirstCall = hashtab.Mix(key.frames, uint64(len(firstCall(stack))))
		known[RefOf(stack)] = key
	}
	return key
}
