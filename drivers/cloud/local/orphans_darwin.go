package local

// adoptOrphans has no counterpart on macOS, where only the mark finds a daemon.
func adoptOrphans() error { return nil }
