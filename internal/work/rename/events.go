package rename

// HasKey is an issue that has the key that was asked for, so that nothing is left to do.
type HasKey struct{ Key string }

// RemoteKeepsName is a renamed branch whose copy on a remote is called as before.
type RemoteKeepsName struct{ Key, Remote, Branch string }
