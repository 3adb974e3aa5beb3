package cluster

// StageSpellings are the names that one repository often has for one stage. Each list begins with the usual one.
var StageSpellings = [][]string{{"prod", "production", "prd"}, {"staging", "stage", "stg"}, {"dev", "development"}}
