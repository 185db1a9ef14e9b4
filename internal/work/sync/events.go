package sync

// Fetching is a remote that is being asked for new commits.
type Fetching struct{ Remote string }

// Recovering is a branch whose move an earlier sync or undo left unfinished.
type Recovering struct{ Branch string }
