package repl

import (
	"regexp"
	"strings"

	"frepl/jsbind"
	"frepl/repl/notebook"
	"frepl/repl/syntax"
)

func isCommand(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), ":") }

// codeOf is the JavaScript in a cell or a command, which decides where that ends.
func (s *Session) codeOf(text string) (code string, ok bool) {
	if !isCommand(text) {
		return text, true
	}
	name, rest := syntax.CutWord(text)
	found := s.find(name)
	if found == nil || !strings.Contains(found.params, "CODE") {
		return "", false
	}
	if strings.HasPrefix(found.params, "N ") {
		_, rest = syntax.CutWord(rest)
	}
	return rest, !takesProse(text)
}

// takesProse reports whether text starts with a command whose argument is a note, which goes on to the end of the
// input.
func takesProse(text string) bool {
	name, rest := syntax.CutWord(text)
	return name == ":note" || name == ":edit" && isNoteLabel(rest)
}

var (
	firstPrompt = regexp.MustCompile(`^\s*>>>( |$)`)
	laterPrompt = regexp.MustCompile(`^\s*\.\.\.( |$)`)
)

// withoutPrompts is the inputs of a transcript such as the manual's, where ">>> " starts one and "... " goes on with
// it. The lines between them are output, and are left out. Any other text is one input.
func (s *Session) withoutPrompts(text string) (inputs []string) {
	if !firstPrompt.MatchString(text) {
		return []string{text}
	}
	inOutput := true
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		last := len(inputs) - 1
		switch {
		case firstPrompt.MatchString(line):
			inputs, inOutput = append(inputs, firstPrompt.ReplaceAllString(line, "")), false
		case inOutput:
		case laterPrompt.MatchString(line):
			inputs[last] += "\n" + laterPrompt.ReplaceAllString(line, "")
		case s.partIncomplete(inputs[last]):
			inputs[last] += "\n" + line
		default:
			inOutput = true
		}
	}
	return inputs
}

// lastInput is the end of what was typed, in the form in which it will be run.
func (s *Session) lastInput(text string) string {
	inputs := s.withoutPrompts(text)
	if len(inputs) == 0 {
		return ""
	}
	return s.meant(inputs[len(inputs)-1])
}

func (s *Session) partIncomplete(text string) bool {
	code, isCode := s.codeOf(text)
	return isCode && code != "" && jsbind.Incomplete(code)
}

// Incomplete reports whether input needs more lines.
func (s *Session) Incomplete(input string) bool {
	parts := s.split(notebook.Cell{Text: s.lastInput(input)})
	return s.partIncomplete(parts[len(parts)-1].Text)
}

// split separates the commands in input from the code around them. It returns at least one part.
func (s *Session) split(input notebook.Cell) []notebook.Cell {
	if input.Script || takesProse(input.Text) {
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
