package profile

import (
	"cmp"
	"slices"
	"strings"
)

// Place is where in the user's program something was made.
type Place struct {
	Scope, Op, Stage string
	Source           string
	Via              string // the lines of Callers, one after another; a string keeps a Place comparable
	Call             int    // what one call of an op made shares a number
	Backward         bool
}

// Path is the scope, the op and the stage.
func (p Place) Path() string {
	return strings.Join(slices.DeleteFunc([]string{p.Scope, p.Op, p.Stage}, func(part string) bool { return part == "" }), "/")
}

// userSetOp is the op of a compute set that the user made. A saved profile has no roles, only this name,
// so the name is part of the format.
const userSetOp = "Execute"

// Title is what to call the op. A compute set that the user made goes by its own name.
func (p Place) Title() string {
	if p.Op == userSetOp && p.Stage != "" {
		return p.Stage
	}
	return p.Op
}

// Title is what to call a saved step's op. A compute set that the user made goes by the last part of its name.
func (s Step) Title() string {
	if s.Op == userSetOp {
		return s.Name[strings.LastIndexByte(s.Name, '/')+1:]
	}
	return cmp.Or(s.Op, s.Name)
}

// Callers is the calls of the user's functions that led to the place, the innermost first, if they are known.
func (p Place) Callers() []string {
	return strings.FieldsFunc(p.Via, func(c rune) bool { return c == '\n' })
}

// File is the source without its line.
func (p Place) File() string { return p.Source[:max(strings.LastIndexByte(p.Source, ':'), 0)] }

// Matches reports whether every word picks the place. A word is "forward" or "backward", a line
// ("train.js:12"), a file or a cell ("[3]"), or a part of the path in either case. A number is
// never matched in part, so "layer1" does not pick "layer12".
func (p Place) Matches(words []string) bool { return p.matches(words, "") }

// IsNamed is Matches for words that are whole names in the path.
func (p Place) IsNamed(words []string) bool { return p.matches(words, "/") }

func (p Place) matches(words []string, edge string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		switch {
		case word == "backward" && p.Backward, word == "forward" && !p.Backward:
		case pathEndsIn(p.Source, word), pathEndsIn(p.File(), word):
		case slices.ContainsFunc(p.Callers(), func(caller string) bool { return pathEndsIn(caller, word) }):
		case containsWholeNumbers(strings.ToLower(edge+p.Path()+edge), strings.ToLower(edge+word+edge)):
		default:
			return true
		}
		return false
	})
}

// pathEndsIn compares whole names, between slashes of either kind. The profile may come from Windows.
func pathEndsIn(path, end string) bool {
	slashed := func(text string) string { return "/" + strings.ReplaceAll(text, `\`, "/") }
	return strings.HasSuffix(slashed(path), slashed(end))
}

func containsWholeNumbers(text, word string) bool {
	splits := func(at int) bool {
		return at > 0 && at < len(text) && strings.Trim(text[at-1:at+1], "0123456789") == ""
	}
	for at := 0; at+len(word) <= len(text); at++ {
		if strings.HasPrefix(text[at:], word) && !splits(at) && !splits(at+len(word)) {
			return true
		}
	}
	return false
}
