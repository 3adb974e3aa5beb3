package live

import _ "embed"

// Role is the least ClusterRole under which a cluster can be read.
//
//go:embed clusterrole.yaml
var Role string
