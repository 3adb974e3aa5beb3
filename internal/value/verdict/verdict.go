// Package verdict holds the answer to a question whose inputs may be unknown.
package verdict

// Verdict is yes, no or maybe. min joins verdicts as "and", and max as "or".
type Verdict int

// The verdicts.
const (
	No Verdict = iota
	Maybe
	Yes
)

// Of turns a certain answer into a verdict.
func Of(certain bool) Verdict {
	if certain {
		return Yes
	}
	return No
}

// Not swaps yes and no.
func (v Verdict) Not() Verdict { return Yes - v }

func (v Verdict) String() string { return [...]string{"no", "maybe", "yes"}[v] }
