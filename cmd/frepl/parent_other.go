//go:build !windows

package main

import "os"

// jupyterEnded returns a test of whether the Jupyter that started this kernel has ended. An orphan gets a new parent.
func jupyterEnded(string) func() bool {
	parent := os.Getppid()
	return func() bool { return os.Getppid() != parent }
}
