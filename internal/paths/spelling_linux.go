package paths

func trueSpelling(path string) string { return path }
