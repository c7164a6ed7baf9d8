//go:build !unix

package files

import "io/fs"

// hasOtherNames is false, since a FileInfo has no count of hard links here.
func hasOtherNames(fs.FileInfo) bool { return false }
