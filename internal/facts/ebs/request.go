// Package ebs knows which requests for a volume the EBS CSI driver and EC2 refuse.
package ebs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/release"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

// Request is a storage class as one installation of the driver reads it.
type Request struct {
	Class cluster.Class
	// Driver is unknown where nobody stated it. It does not apply under Auto Mode, whose driver is closed.
	Driver release.Version
	// Attributes are the parameters of a VolumeAttributesClass, which win over the class's.
	Attributes map[string]string
	// SkipsInvalidTags is set where the controller may run with --warn-on-invalid-tag.
	SkipsInvalidTags bool
}

// Fault is one reason for which a request fails.
type Fault struct {
	// Sentence says what is wrong.
	Sentence string
	// Ground names the fault without its values. Baselines store it, so it never changes.
	Ground string
	Level  cluster.Level
	// Doubt is set where the request may yet succeed, and says what that depends on.
	Doubt Doubt
}

// Doubt is what keeps a fault from being certain.
type Doubt int

// The doubts.
const (
	Certain Doubt = iota
	// UnknownDriver marks what only some releases refuse.
	UnknownDriver
	// NewerDriver marks a name that a release newer than the tables may know.
	NewerDriver
)

// judgement collects the faults of one request.
type judgement struct {
	Request
	faults []Fault
}

func (j *judgement) refuse(ground, format string, args ...any) {
	j.faults = append(j.faults, Fault{Sentence: fmt.Sprintf(format, args...), Ground: ground, Level: cluster.Error})
}

func (j *judgement) warn(ground, format string, args ...any) {
	j.warnIf(ground, verdict.Yes, format, args...)
}

// warnIf records a fault that depends on the driver's release.
func (j *judgement) warnIf(ground string, applies verdict.Verdict, format string, args ...any) {
	fault := Fault{Sentence: fmt.Sprintf(format, args...), Ground: ground, Level: cluster.Warning}
	if applies == verdict.Maybe {
		fault.Doubt = UnknownDriver
	}
	if applies != verdict.No {
		j.faults = append(j.faults, fault)
	}
}

// doubtName records a name that is not in the tables, if the driver is newer than they are.
func (j *judgement) doubtName(what, name string) bool {
	isNewer := j.Class.NeedsDriver() && j.Driver.After(release.NewestCounted)
	if isNewer {
		sentence := fmt.Sprintf("%s %q is not known, but the driver is newer than %s.",
			what, name, release.NewestCounted)
		j.faults = append(j.faults, Fault{Sentence: sentence, Doubt: NewerDriver})
	}
	return isNewer
}

// driverDoes is no under Auto Mode: what only the driver refuses is not held against its closed one.
func (r Request) driverDoes(behaviour release.Behaviour) verdict.Verdict {
	switch {
	case !r.Class.NeedsDriver():
		return verdict.No
	case !r.Driver.Known():
		return verdict.Maybe
	}
	return verdict.Of(behaviour.In(r.Driver))
}

// lookup returns a parameter of the class in any letter case, or the attribute that replaces it.
func (r Request) lookup(name string) (value string, isSet bool) {
	if value, ok := r.Attributes[name]; ok {
		return value, true
	}
	return r.Class.LookUp(name)
}

func (r Request) text(name string) string {
	value, _ := r.lookup(name)
	return value
}

// number returns 0 for a parameter that is not set, and false for one that is unknown or no number.
func (r Request) number(name string) (int, bool) {
	number, err := strconv.ParseInt(cmp.Or(r.text(name), "0"), 10, 32)
	return max(int(number), 0), err == nil
}

func (r Request) isTrue(name string) bool { return r.text(name) == "true" }

// hasUnknownKeys tells whether any parameter may yet be set.
func (r Request) hasUnknownKeys() bool {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(r.Class.Parameters)), maps.Keys(r.Attributes))
	return slices.ContainsFunc(keys, cluster.IsUnknown)
}

// Faults lists what is refused whatever a claim asks for.
func (r Request) Faults() []Fault {
	j := &judgement{Request: r}
	j.checkType()
	j.checkNumbers()
	j.checkIOPS()
	j.checkThroughput()
	j.checkInitializationRate()
	j.checkFileSystem()
	j.checkTags()
	// Auto Mode's driver is closed, so which keys it takes is not known.
	if r.Class.NeedsDriver() {
		j.checkKeys()
		j.checkAttributeKeys()
	}
	return j.faults
}
