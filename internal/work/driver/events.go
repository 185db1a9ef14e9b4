package driver

// Planned is what a dry run has found that the operation would do.
type Planned struct {
	Command, Key string
	Lines        []string
}
