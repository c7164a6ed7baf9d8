package main

import (
	"os"
	"path/filepath"
)

// expandWildcards replaces each pattern, such as answers\*.json, by the files that match. The shells of Windows leave
// that to the program. A name that is a file, or that matches none, stays as it is.
func expandWildcards(names []string) (paths []string) {
	for _, name := range names {
		matches, _ := filepath.Glob(name) // a bad pattern matches nothing
		if _, err := os.Lstat(name); err == nil || len(matches) == 0 {
			matches = []string{name}
		}
		paths = append(paths, matches...)
	}
	return paths
}
