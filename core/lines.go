package core

import "frepl/ipu/profile"

// ProfileWithLines adds the code of the lines that the profile names, so that it can be read without the script.
func (e *Engine) ProfileWithLines() *profile.Profile {
	p := e.Profile()
	p.Lines = e.Lines(p.Sources())
	return p
}

// Lines gives the code at each "file:line", once. It leaves out those that it does not know.
func (e *Engine) Lines(sources []string) []profile.Line {
	const longest = 400 // characters; a line may hold a whole data set
	lines, seen, codeAt := []profile.Line{}, map[string]bool{}, e.config().SourceLine
	for _, source := range sources {
		if codeAt == nil || seen[source] {
			continue
		}
		seen[source] = true
		code := []rune(codeAt(source))
		if len(code) > longest {
			code = append(code[:longest], '…')
		}
		if len(code) > 0 {
			lines = append(lines, profile.Line{Source: source, Code: string(code)})
		}
	}
	return lines
}
