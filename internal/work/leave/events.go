package leave

// Departed is a user who has left an issue's workspace, which another process is now to close or remove.
type Departed struct{ Key string }
