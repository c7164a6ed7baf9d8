package files

import (
	"fmt"
	"strings"
)

// Garbled is a warning for text, which starts at a line of a file, if some of it could not be decoded. Otherwise it is empty.
func Garbled(path string, firstLine int, text string) string {
	before, _, found := strings.Cut(text, "\uFFFD")
	if !found {
		return ""
	}
	return fmt.Sprintf("%s:%d: a character is not valid UTF-8, and is read as \uFFFD; save the file as UTF-8", path, firstLine+strings.Count(before, "\n"))
}
