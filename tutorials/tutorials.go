// Package tutorials is the built-in course: a folder of lessons, which package repl/course reads as it reads anyone's.
package tutorials

import "embed"

// Files is the folder. docs/teaching.md says how a lesson is written.
//
//go:embed *.md
var Files embed.FS
