package repl

import (
	"regexp"
	"slices"
	"strings"

	"frepl/repl/syntax"
)

var (
	asksForHelp = regexp.MustCompile(`^(?:\?\??\s*([:\pL\d_$.]*)|([:\pL_$][\pL\d_$.]*)\?\??|help(?:\(([\pL\d_$.]*)\))?;?)$`)
	asksToLeave = regexp.MustCompile(`^(?:(?:exit|quit)(?:\(\))?|process\.exit\(0?\));?$`)
	magic       = regexp.MustCompile(`^%%?[a-z]+$`)
)

// borrowed is the commands of other prompts that have another name here. IPython's %NAME is looked up as :NAME.
var borrowed = map[string]string{
	".help": ":help", ".exit": ":quit", ".load": ":load", ".save": ":save", ".clear": ":reset",
	":q": ":quit", ":exit": ":quit", ":h": ":help", ":pinfo": ":help", ":run": ":load", ":timeit": ":time",
	":history": ":cells", ":hist": ":cells", ":who": ":vars", ":whos": ":vars",
}

// meant turns what people type by habit from IPython and node into the command that does it here.
// Other input comes back as it is, and so does a name that the user has declared.
func (s *Session) meant(input string) string {
	text := strings.TrimSpace(input)
	if name, _, _ := strings.Cut(text, "("); !strings.HasSuffix(text, "?") {
		name, _, _ = strings.Cut(strings.TrimSuffix(name, ";"), ".")
		if _, declared := s.live.js.Lookup(name); declared {
			return input
		}
	}
	if topic := asksForHelp.FindStringSubmatch(text); topic != nil {
		return ":help " + strings.Join(topic[1:], "")
	} else if asksToLeave.MatchString(text) {
		return ":quit"
	} else if s.tutor.visit != nil && slices.Contains(lessonWordNames(), text) {
		return ":t " + text
	}
	typed, _ := syntax.CutWord(text)
	word := typed
	if magic.MatchString(word) {
		word = ":" + strings.TrimLeft(word, "%")
	}
	if ours, known := borrowed[word]; known {
		word = ours
	}
	if word == typed {
		return input
	} else if strings.HasPrefix(typed, "%%") { // its argument is on the lines below
		return word + " " + strings.TrimSpace(text[len(typed):])
	}
	return word + text[len(typed):]
}
