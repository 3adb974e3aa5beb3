package iam

// NodeRole returns a role that a tool makes for nodes: with the policy that every node has, and these.
func NodeRole(group string, policies ...Policy) *Role {
	return &Role{
		Name:     "the role of " + group,
		Policies: append([]Policy{Managed("AmazonEKSWorkerNodePolicy")}, policies...),
	}
}

// Named returns the ARN of the role with this name, in whichever account.
func Named(role string) string { return ARN("iam", "role/"+role) }

// TrustsAll is the trust policy of a role that a tool makes to fit its user.
func TrustsAll() Policy { return Policy{Statements: []Statement{{}}} }
