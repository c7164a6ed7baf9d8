package repl

import (
	"strings"
	"unicode"

	"frepl/jsbind"
	"frepl/repl/notebook"
)

func isCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ":") }

// cutWord splits text at its first run of spaces.
func cutWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], strings.TrimSpace(text[end:])
	}
	return text, ""
}

// codeOf is the JavaScript in a cell or a command, which decides where that ends.
func (s *Session) codeOf(text string) (code string, ok bool) {
	if !isCommand(text) {
		return text, true
	}
	name, rest := cutWord(text)
	found := s.find(name)
	if found == nil || !strings.Contains(found.params, "CODE") {
		return "", false
	}
	if strings.HasPrefix(found.params, "N ") {
		_, rest = cutWord(rest)
	}
	return rest, true
}

func (s *Session) partIncomplete(text string) bool {
	code, _ := s.codeOf(text)
	return code != "" && jsbind.Incomplete(code)
}

// Incomplete reports whether input needs more lines.
func (s *Session) Incomplete(input string) bool {
	parts := s.split(notebook.Cell{Text: s.meant(input)})
	return s.partIncomplete(parts[len(parts)-1].Text)
}

// split separates the commands in input from the code around them. It returns at least one part.
func (s *Session) split(input notebook.Cell) []notebook.Cell {
	if input.Script {
		return []notebook.Cell{input}
	}
	var parts []notebook.Cell
	start, at := 0, 0
	cut := func() {
		part := input
		part.Text = strings.TrimRight(input.Text[start:at], "\r\n")
		parts = append(parts, part)
		if input.File != "" {
			input.Line += strings.Count(input.Text[start:at], "\n")
		}
		start = at
	}
	for line := range strings.Lines(input.Text) {
		if at > start && isCommand(line) && !s.partIncomplete(input.Text[start:at]) {
			cut()
		}
		first := at == start
		at += len(line)
		if _, goesOn := s.codeOf(line); first && !goesOn {
			cut()
		}
	}
	if at > start || parts == nil {
		cut()
	}
	return parts
}
