package cover

// ExceptionRole is what a side of one of GCC's branches has to do with exceptions.
type ExceptionRole uint8

// The roles.
const (
	NoException ExceptionRole = iota
	// Throws and Returns are the two ways out of a call.
	Throws
	Returns
	// Unwinds is a side in code that takes one more exception to reach than the rest of its line.
	Unwinds
)

// Label names a side for people, with its role if it has one.
func (o *Outcome) Label() string {
	return o.Side.String() + [...]string{"", " (throws)", " (returns)", " (unwinding)"}[o.Exception]
}
