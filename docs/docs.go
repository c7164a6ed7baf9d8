// Package docs embeds the parts of the manual that the prompt shows.
package docs

import (
	_ "embed"
	"strings"
)

//go:embed fidelity.md
var fidelity string

// Absent is the list of what the model leaves out, as Markdown.
func Absent() string {
	_, rest, _ := strings.Cut(fidelity, "\n## Absent\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	return section
}
