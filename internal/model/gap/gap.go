// Package gap holds what code may ask of something that was not checked: the step that would get it checked, and
// what it may hide. The sentence that goes with it is for people alone.
package gap

// Things is a set of the things that a cluster may have beyond what was read.
type Things uint8

// The things. No rule reports the absence of one that a gap may hide.
const (
	Groups Things = 1 << iota
	Driver
	Classes
	Workloads
	Access

	Nothing  Things = 0
	Anything        = Groups | Driver | Classes | Workloads | Access
)

// Has tells whether the sets share a thing.
func (t Things) Has(other Things) bool { return t&other != 0 }
