package cluster

// EC2Facts holds what only EC2 knows.
type EC2Facts struct {
	Region string
	// Offerings gives the zones in which each instance type is sold, and SubnetZones each subnet's zone.
	Offerings   map[string][]string
	SubnetZones map[string]string
}
