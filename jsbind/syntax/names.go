package syntax

import (
	"path/filepath"
	"slices"
)

// IsTypeScript reports whether a file's name says that it holds TypeScript.
func IsTypeScript(name string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts"}, filepath.Ext(name))
}
