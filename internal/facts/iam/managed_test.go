package iam

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value/verdict"
)

var keyActions = slices.Concat(KeyActions, RestoreActions[1:])

// grantsOf words what a policy says of the driver's calls, as a heading of the table does.
func grantsOf(policy Policy) string {
	role := &Role{Policies: []Policy{policy}}
	var words []string
	add := func(action string, d Decision) {
		mark := map[verdict.Verdict]string{verdict.Maybe: "?"}
		if action == AttachVolume && role.AllowsAttaching(nil, false).Allows == verdict.No {
			mark[verdict.Yes] = "#"
		}
		if d.Allows != verdict.No {
			words = append(words, action+mark[d.Allows])
		}
		if d.Denies != verdict.No {
			words = append(words, "!"+action+mark[d.Denies])
		}
	}
	for _, action := range append(slices.Clone(VolumeActions), CopyVolumes, DescribeVolumeStatus) {
		add(action, role.Allows(action))
	}
	for _, action := range keyActions {
		add(action, role.Decide(role.keyRequest(action, []string{ARN("kms", "key/"+value.UnknownText)})))
	}
	return strings.Join(words, " ")
}

func TestManagedPolicies(t *testing.T) {
	all := strings.Join(VolumeActions, " ") + " " + CopyVolumes + " " + DescribeVolumeStatus
	for arn, want := range map[string]string{
		"arn:aws:iam::aws:policy/service-role/AmazonEBSCSIDriverPolicy":                       all,
		"arn:aws-cn:iam::aws:policy/AmazonEBSCSIDriverPolicyV2":                               strings.Replace(all, AttachVolume, AttachVolume+"#", 1),
		"arn:" + value.UnknownText + ":iam::aws:policy/AmazonEC2FullAccess":                   all,
		"arn:aws:iam::aws:policy/PowerUserAccess":                                             all + " " + strings.Join(keyActions, " "),
		"arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy":                                   "ec2:DescribeVolumes ec2:DescribeInstances",
		"arn:aws:iam::aws:policy/AWSXRayDaemonWriteAccess":                                    "",
		"arn:aws:iam::aws:policy/" + value.UnknownText + "/AmazonPrometheusRemoteWriteAccess": "",
	} {
		t.Run(arn[strings.LastIndex(arn, "/")+1:], func(t *testing.T) {
			if got := grantsOf(ByARN(arn)); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestOtherPoliciesAreUnread(t *testing.T) {
	for _, arn := range []string{
		"arn:aws:iam::123456789012:policy/AmazonEBSCSIDriverPolicy", "arn:aws:iam::aws:policy/NotYetPublished",
		"arn:aws:iam::aws:policy/" + value.UnknownText, value.UnknownText, "",
	} {
		if policy := ByARN(arn); !policy.IsUnread || isUnknown(policy.Name) {
			t.Errorf("%q gives %+v", arn, policy)
		}
	}
}

// The folder holds a file for each policy, named after it, with what `aws iam get-policy-version` prints.
func TestTableAgreesWithTheDocuments(t *testing.T) {
	folder := os.Getenv("EBSK8S_MANAGED_POLICIES")
	if folder == "" {
		t.Skip("EBSK8S_MANAGED_POLICIES names no folder of AWS's policy documents")
	}
	files, err := os.ReadDir(folder)
	if err != nil || len(files) == 0 {
		t.Fatalf("no documents in %s: %v", folder, err)
	}
	for _, file := range files {
		text, err := os.ReadFile(filepath.Join(folder, file.Name()))
		if err != nil {
			t.Fatal(err)
		}
		documents, err := value.Parse(string(text))
		if err != nil || len(documents) != 1 {
			t.Fatalf("%s: %v", file.Name(), err)
		}
		policy, err := Read(file.Name(), documents[0].At("PolicyVersion", "Document"))
		if err != nil {
			t.Errorf("%s: %v", file.Name(), err)
		} else if listed := Managed(file.Name()); listed.IsUnread || grantsOf(listed) != grantsOf(policy) {
			t.Errorf("%s belongs under: = %s", file.Name(), grantsOf(policy))
		}
	}
}
