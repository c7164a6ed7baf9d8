package syntax

import (
	"strings"

	"github.com/google/shlex"
)

// PathWords splits a line at the spaces that are outside quotes, as a shell does. But a backslash escapes nothing,
// since on Windows it is part of a path. It fails if a quote is not closed.
func PathWords(line string) ([]string, error) {
	const standIn = "\x00" // no path can hold it
	words, err := shlex.Split(strings.ReplaceAll(line, `\`, standIn))
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, standIn, `\`)
	}
	return words, err
}
