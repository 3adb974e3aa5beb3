package userdata_test

import (
	"testing"

	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/facts/attach"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/model/cluster"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/read/userdata"
	"github.com/ebsk8s/terraform-provider-ebsk8s/internal/value"
)

func TestBottlerocketsKeysMayBeDotted(t *testing.T) {
	for _, text := range []string{
		"[settings.kubernetes]\nmax-pods = 250",
		"[settings]\nkubernetes.max-pods = 250",
		`settings.kubernetes."max-pods" = 250`,
	} {
		g := cluster.Group{Image: attach.Image{Family: attach.Custom}}
		userdata.Apply(&g, text, value.Origin{})
		if g.MaxPods != 250 || g.Image.Family != attach.Bottlerocket {
			t.Errorf("%q gives %d pods on family %d, want 250 on Bottlerocket", text, g.MaxPods, g.Image.Family)
		}
	}
}

func TestTheClusterThatUserDataJoins(t *testing.T) {
	const nodeadm = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n"
	for text, want := range map[string]string{
		"/etc/eks/bootstrap.sh 'shop' --use-max-pods false":  "shop",
		"/etc/eks/bootstrap.sh $NAME":                        cluster.UnknownText,
		"/etc/eks/bootstrap.sh --use-max-pods false shop":    cluster.UnknownText,
		"/etc/eks/bootstrap.sh \\\n  shop":                   cluster.UnknownText,
		"# /etc/eks/bootstrap.sh shop\nyum install nginx":    "",
		`& $EKSBootstrapScriptFile -EKSClusterName "shop"`:   "shop",
		nodeadm + "    name: shop\r\n":                       "shop",
		nodeadm + "    cidr: 10.100.0.0/16\n    name: shop":  cluster.UnknownText,
		"[settings.kubernetes]\n\"cluster-name\" = \"shop\"": "shop",
		"[settings.ecs]\ncluster = \"shop\"":                 "",
		"echo ECS_CLUSTER=shop >> /etc/ecs/ecs.config":       "",
	} {
		if got := userdata.Cluster(text); got != want {
			t.Errorf("%q joins %q, want %q", text, got, want)
		}
	}
}
