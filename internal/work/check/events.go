package check

// Running is a command of hooks.check that is about to start.
type Running struct{ Key, Command string }
