package teardown

// The events of stopping a worktree's tools.
type (
	// StoppingMill comes before a Mill daemon is stopped.
	StoppingMill struct{}
	// StoppingBloop comes before the Bloop server is stopped.
	StoppingBloop struct{}
	// BloopSpared is a Bloop server that stays, because the checkout in UsedBy has it too.
	BloopSpared struct{ UsedBy string }
	// StoppingStack comes before a docker compose project is stopped.
	StoppingStack struct{ Name string }
	// TakingDownStack comes before its containers and networks are removed.
	TakingDownStack struct{ Name string }
)
