//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// hasOtherNames reports whether a file has hard links.
func hasOtherNames(_ string, info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Nlink > 1
}

// copyPermissions gives a new file the permissions of the one that it will replace.
func copyPermissions(to *os.File, _ string, old fs.FileInfo) error {
	return to.Chmod(old.Mode().Perm())
}

// isInUse is false, since a file can be replaced while another program has it open.
func isInUse(error) bool { return false }

// AsSpelled gives one spelling to all that name a file on Windows. Here it changes nothing.
func AsSpelled(path string) string { return path }
