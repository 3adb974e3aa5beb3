package explain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/snapshot"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/phrase"
)

// Fix is what to do, in order. What keeps the data comes first, then the cure that costs least.
type Fix []Step

// Step is one thing to do. Its text says what that restarts or weakens.
type Step struct {
	Text string
	// Commands are for pasting into a POSIX shell.
	Commands []string
	// HasVariables is set where the user must set one in their shell first.
	HasVariables bool
}

func do(text string, commands ...string) Fix { return Fix{{Text: text, Commands: commands}} }

func (f Fix) then(text string, commands ...string) Fix { return append(f, do(text, commands...)...) }

// String gives each text and each command a line.
func (f Fix) String() string {
	var lines []string
	for _, step := range f {
		lines = append(append(lines, step.Text), step.Commands...)
	}
	return strings.Join(lines, "\n")
}

// What only the user can know is a variable of their shell. A placeholder would be pasted as it is.
const (
	theClass    = "$CLASS"
	theClaim    = "$CLAIM"
	theSize     = "$SIZE"
	theVolume   = "$VOLUME_NAME"
	theVolumeID = "$VOLUME_ID"
	theZone     = "$ZONE"
)

var variable = regexp.MustCompile(`\$(CLAIM|CLASS|SIZE|VOLUME_NAME|VOLUME_ID|ZONE)\b`)

// HasVariables tells whether the user must set one before pasting a command.
func (f Fix) HasVariables() bool {
	return slices.ContainsFunc(f, func(step Step) bool { return step.HasVariables })
}

// withVariables says whether the commands of the last step have any.
func (f Fix) withVariables(has bool) Fix {
	f[len(f)-1].HasVariables = has
	return f
}

// command quotes each word. It fails in the shell if a variable in one is not set.
func command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = variable.ReplaceAllString(phrase.ShellWord(word), `'"$${$1:?}"'`)
		if variable.MatchString(word) {
			quoted[i] = strings.TrimSuffix(strings.TrimPrefix(quoted[i], "''"), "''")
		}
	}
	return strings.Join(quoted, " ")
}

// kubectl goes to the cluster that was asked, which need not be the current one.
func (v *view) kubectl(args ...string) string {
	return command(append([]string{"kubectl"}, v.kubectlFlags...)...) + " " + command(args...)
}

// kubectlOn is for an object in a namespace.
func (v *view) kubectlOn(verb, kind string, name snapshot.Name, args ...string) string {
	return v.kubectl(append([]string{verb, "-n", name.Namespace, kind + "/" + name.Name}, args...)...)
}

func (v *view) ec2(args ...string) string {
	if v.region != "" {
		args = append(args, "--region", v.region)
	}
	return "aws ec2 " + command(args...)
}

// describeVolume is a step that shows one thing that EC2 knows of a volume.
func (v *view) describeVolume(text string, m mount, query string) Fix {
	id := theVolumeID
	if m.Volume != nil {
		id = m.Volume.ID
	}
	describe := v.ec2("describe-volumes", "--volume-ids", id, "--query", "Volumes[]."+query)
	return do(text, describe).withVariables(m.Volume == nil)
}

// noWait is for an object that a StatefulSet makes again. kubectl can take the new one for the old, and wait for ever.
const noWait = "--wait=false"

// deletePods adds to the text what these pods lose by it.
func (v *view) deletePods(text string, pods ...*snapshot.Pod) Step {
	var step Step
	var isBare, isOfJob, losesClaim bool
	for _, pod := range pods {
		step.Commands = append(step.Commands, v.kubectlOn("delete", "pod", pod.Name, noWait))
		isBare = isBare || pod.Owner == snapshot.Owner{}
		isOfJob = isOfJob || pod.Owner.Kind == "Job"
		losesClaim = losesClaim || pod.HasEphemeralClaim
	}
	if isBare {
		text += " Nothing brings back a pod that has no owner, so have its manifest at hand."
	}
	if isOfJob {
		text += " A Job counts that as a failure."
	}
	if losesClaim {
		text += " An ephemeral volume goes with its pod, data and all."
	}
	step.Text = text
	return step
}

// The costs that several cures have.
const (
	restartsPlugins = "That restarts the plugin's pods; mounted volumes stay mounted."
	endsInstance    = "That ends all that still runs there and erases its instance store, and its group may replace it."
)
