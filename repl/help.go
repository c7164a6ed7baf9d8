package repl

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/syntax"
	"frepl/viz"
)

func helpCommands() []command {
	return []command{
		{name: ":help", params: "[NAME]", doc: "explain a function or a command, or search for a word", whole: true, choices: helpTopics, run: showHelp},
		{name: ":more", doc: "the whole of the last output that was shortened", whole: true, promptOnly: true, run: showMore},
		{name: ":quit", doc: "leave; frepl --resume comes back", promptOnly: true, run: func(*call) (string, error) { return "", ErrQuit }},
	}
}

func showHelp(c *call) (string, error) { return c.session.Help(c.arg) }

func helpTopics(s *Session) []string {
	topics := s.commandNames()
	for _, decl := range s.live.js.Decls() {
		topics = append(topics, decl.Name, lastPart(decl.Name))
	}
	return topics
}

func showMore(c *call) (string, error) {
	if c.session.shortened == "" {
		return "", fault.New("no output has been shortened")
	}
	return c.session.shortened, nil
}

// Help explains a function, a method or a command. If topic is none of them it searches for the
// word, and with no topic it lists the commands.
func (s *Session) Help(topic string) (string, error) {
	screen := s.options.Screen()
	if topic == "" {
		return commandTable(screen, s.commands) + "\n" + wrap(screen, "",
			"Anything else is JavaScript, with tensors in fr and programs in ipu. Try :help matMul, or :help fr.nn for a list. Tab completes, and Ctrl-R searches the history."), nil
	}
	topic = strings.TrimSuffix(topic, "()")
	decls := s.live.js.Decls()
	var pages []string
	for _, decl := range namedBy(decls, topic) {
		pages = append(pages, helpPage(screen, decl))
	}
	if found := s.find(":" + strings.TrimPrefix(topic, ":")); found != nil {
		pages = append(pages, commandTable(screen, []command{*found}))
	}
	if _, named := s.live.js.Lookup(topic); named {
		if value, shown := s.Inspect(topic); shown {
			pages = append(pages, endLine(value))
		}
	}
	if pages != nil {
		return strings.Join(pages, "\n"), nil
	}
	return s.search(screen, decls, topic)
}

// Inspect is the value of a top-level name, or else the help for exactly that function or command.
func (s *Session) Inspect(name string) (text string, found bool) {
	if value, named := s.live.js.Lookup(name); named {
		err := s.live.interruptibly(context.Background(), func() error {
			text = s.live.js.Inspect(value)
			return nil
		})
		return text, err == nil
	}
	if s.find(name) == nil && namedBy(s.live.js.Decls(), name) == nil {
		return "", false
	}
	text, err := s.Help(name)
	return text, err == nil
}

// namedBy finds the declarations that topic names in full, or else by their last part, as in "t.sum".
func namedBy(decls []jsbind.Help, topic string) []jsbind.Help {
	var byLastPart []jsbind.Help
	for _, decl := range decls {
		if decl.Name == topic || decl.Name == "fr."+topic {
			return []jsbind.Help{decl}
		}
		if lastPart(decl.Name) == lastPart(topic) {
			byLastPart = append(byLastPart, decl)
		}
	}
	return byLastPart
}

func lastPart(name string) string { return name[strings.LastIndex(name, ".")+1:] }

func helpPage(screen viz.Screen, decl jsbind.Help) string {
	page := syntax.Bold.If(screen.Color, strings.TrimSuffix(wrap(screen, "", decl.Signature), "\n")) + "\n" + wrap(screen, "  ", decl.Doc)
	if len(decl.Options) > 0 {
		page += wrap(screen, "  ", "Options: "+strings.Join(decl.Options, ", "))
	}
	if example := decl.Example; example != "" {
		if screen.Color {
			example = syntax.Paint("", example)
		}
		page += "  Example:\n    " + example + "\n" // not wrapped, so that it can be copied
	}
	return page
}

// search lists what has the words in its name, then what has them in its description.
func (s *Session) search(screen viz.Screen, decls []jsbind.Help, words string) (string, error) {
	for _, c := range s.commands {
		decls = append(decls, jsbind.Help{Name: c.name, Doc: c.doc})
	}
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(words)) }
	var inName, inDoc []jsbind.Help
	var names []string
	for _, decl := range decls {
		names = append(names, lastPart(decl.Name))
		if has(decl.Name) {
			inName = append(inName, decl)
		} else if has(decl.Doc) || has(strings.Join(decl.Options, " ")) {
			inDoc = append(inDoc, decl)
		}
	}
	found := append(inName, inDoc...)
	if found == nil {
		return "", fault.New("nothing is named %q, or has that in its description", words).WithNearest(lastPart(words), names)
	}
	width := 0
	for _, decl := range found {
		width = max(width, len(decl.Name))
	}
	var list strings.Builder
	for _, decl := range found {
		summary, _, _ := strings.Cut(decl.Doc, "\n")
		line := syntax.Bold.If(screen.Color, fmt.Sprintf("%-*s", width, decl.Name)) + "  " + summary
		fmt.Fprintln(&list, ansi.Truncate(line, screen.Width, "…"))
	}
	return list.String(), nil
}

func commandTable(screen viz.Screen, commands []command) string {
	width := 0
	for _, c := range commands {
		width = max(width, ansi.StringWidth(c.usage()))
	}
	var table strings.Builder
	for _, c := range commands {
		doc := wrap(screen, strings.Repeat(" ", width+2), c.doc)
		table.WriteString(syntax.Bold.If(screen.Color, c.usage()) + doc[ansi.StringWidth(c.usage()):])
	}
	return table.String()
}

func wrap(screen viz.Screen, indent, text string) string {
	wrapped := ansi.Wrap(text, max(screen.Width-len(indent), 10), "")
	return indent + strings.ReplaceAll(wrapped, "\n", "\n"+indent) + "\n"
}
