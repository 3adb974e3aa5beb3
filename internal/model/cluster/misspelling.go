package cluster

// Misspelling is a word of the input that is a near miss of one that a reader knows.
type Misspelling struct {
	// Role is what the word stands as: "key", "kind", "API version", "provisioner" or "add-on".
	Role           string
	Written, Meant string
	Place          Place
}
