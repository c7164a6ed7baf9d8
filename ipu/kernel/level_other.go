//go:build !(amd64 || arm64) || purego

package kernel

func detectLevel() level { return levelGo }
