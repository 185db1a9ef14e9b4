package talk

// AwaitingSetup is a command that waits for an issue's setup, because the agent starts after that.
type AwaitingSetup struct{ Key string }

// Dismissed is a question that a forced message has closed, without picking a choice.
type Dismissed struct{ Key string }

// Printed is lines that have appeared in a pane that is being followed.
type Printed struct{ Lines []string }
