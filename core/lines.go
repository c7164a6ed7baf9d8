package core

import (
	"frepl/internal/fault"
	"frepl/ipu/profile"
)

// lines is the places that have called the engine. A profile is plain data, and has only their names.
type lines struct {
	seen   map[fault.Source]bool
	byName map[string]fault.Source
}

func (e *Engine) noteLine(at fault.Source, callers *fault.Caller) {
	if e.lines.seen == nil {
		e.lines = lines{map[fault.Source]bool{}, map[string]fault.Source{}}
	}
	for {
		if !e.lines.seen[at] {
			e.lines.seen[at], e.lines.byName[at.String()] = true, at
		}
		if callers == nil {
			return
		}
		at, callers = callers.At, callers.Outer
	}
}

// Code is the code on a line that a profile or a view names, or empty if that is not known.
func (e *Engine) Code(name string) string {
	at, known := e.lines.byName[name]
	if codeAt := e.config().SourceLine; known && codeAt != nil {
		return codeAt(at)
	}
	return ""
}

// ProfileWithLines adds the code of the lines that the profile names, so that it can be read without the script.
func (e *Engine) ProfileWithLines() *profile.Profile {
	p := e.Profile()
	p.Lines = e.Lines(p.Sources())
	return p
}

// Lines gives the code at each "file:line", once. It leaves out those that it does not know.
func (e *Engine) Lines(sources []string) []profile.Line {
	const longest = 400 // characters; a line may hold a whole data set
	lines, seen := []profile.Line{}, map[string]bool{}
	for _, source := range sources {
		if seen[source] {
			continue
		}
		seen[source] = true
		code := []rune(e.Code(source))
		if len(code) > longest {
			code = append(code[:longest], '…')
		}
		if len(code) > 0 {
			lines = append(lines, profile.Line{Source: source, Code: string(code)})
		}
	}
	return lines
}
