package cluster

import "regexp"

// Access says whether a role lets the controller manage volumes. The greatest that any of its policies gives holds.
type Access int

// The degrees of access.
const (
	Denied Access = iota
	Unclear
	Allowed
)

var (
	volumePolicy = regexp.MustCompile(`:aws:policy/(service-role/)?(AmazonEBSCSIDriver\w*|AdministratorAccess|PowerUserAccess|AmazonEC2FullAccess)$`)
	// nodePolicy matches the policies of AWS that nodes commonly have, and that allow nothing on volumes.
	nodePolicy = regexp.MustCompile(`:aws:policy/(service-role/)?(AmazonEKSWorkerNode|AmazonEKS_CNI|AmazonEC2ContainerRegistry|AmazonSSM|CloudWatch|AmazonS3|AmazonEFS|ElasticLoadBalancing)\w*$`)
)

// AccessBy judges a policy by its ARN.
func AccessBy(arn string) Access {
	switch {
	case volumePolicy.MatchString(arn):
		return Allowed
	case nodePolicy.MatchString(arn):
		return Denied
	}
	return Unclear
}
