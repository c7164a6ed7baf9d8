package jsbind

import (
	"fmt"
	"strings"

	"frepl/internal/fault"
)

// maxName is the bytes of the longest name that is compared with others, or quoted whole.
const maxName = 100

func didYouMean(prefix, name string, candidates []string) string {
	if len(name) > maxName {
		return ""
	}
	if nearest := fault.Nearest(name, candidates); nearest != "" {
		return "did you mean " + prefix + nearest + "?"
	}
	return ""
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// withArticle makes "an input stream" of InputStream.
func withArticle(name string) string {
	var words strings.Builder
	for _, c := range name {
		if c >= 'A' && c <= 'Z' {
			words.WriteByte(' ')
			c += 'a' - 'A'
		}
		words.WriteRune(c)
	}
	text := strings.TrimSpace(words.String())
	if text != "" && strings.IndexByte("aeio", text[0]) >= 0 {
		return "an " + text
	}
	return "a " + text
}

func atMost(n int, orFewer bool) string {
	switch {
	case n == 0:
		return "no arguments"
	case orFewer:
		return "at most " + counted(n, "argument")
	}
	return counted(n, "argument")
}
