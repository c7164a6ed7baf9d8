//go:build !purego

package kernel

// Every arm64 processor has NEON.
func detectLevel() level { return levelNEON }
