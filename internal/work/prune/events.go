package prune

// RemoveLanded asks whether to remove these issues, whose plans have been shown.
type RemoveLanded struct{ Keys []string }
