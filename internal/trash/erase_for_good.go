package trash

// Erase deletes a folder of iw's own as an expired entry is deleted.
func Erase(path string) error { return erase(path) }
