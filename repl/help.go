package repl

import (
	"context"
	"slices"
	"strings"

	"frepl/docs"
	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/syntax"
	"frepl/viz"
	"frepl/viz/markdown"
	"frepl/viz/text"
)

func helpCommands() []command {
	return []command{
		{name: ":help", params: "[NAME]", doc: "explain a function or a command, or search for a word", whole: true,
			choices: helpTopics, view: showHelp},
		{name: ":more", doc: "the whole of the last output that was shortened", whole: true, promptOnly: true,
			view: showMore},
		{name: ":quit", doc: "leave; frepl --resume comes back", promptOnly: true,
			run: func(*call) (string, error) { return "", ErrQuit }},
	}
}

func showHelp(c *call) (text.Page, error) { return c.session.Help(c.arg) }

func helpTopics(s *Session) []string {
	topics := append(s.commandNames(), "fidelity")
	for _, decl := range s.live.js.Decls() {
		topics = append(topics, decl.Name, lastPart(decl.Name))
	}
	return topics
}

func showMore(c *call) (text.Page, error) {
	if c.session.shortened == nil {
		return nil, fault.New("no output has been shortened")
	}
	return c.session.shortened, nil
}

// Help explains a function, a method or a command. If topic is none of them it searches for the
// word, and with no topic it lists the commands.
func (s *Session) Help(topic string) (text.Page, error) {
	screen := s.options.Screen()
	if topic == "" || topic == "all" {
		return s.overview(screen, topic == "all"), nil
	}
	if topic == "fidelity" {
		const opening = "Cycles and memory are a model's estimates, which may be high or low. It leaves out:\n"
		return markdown.Page(opening+docs.Absent(), screen.Width, screen.Color), nil
	}
	topic = strings.TrimSuffix(topic, "()")
	decls := s.live.js.Decls()
	var pages []text.Page
	for _, decl := range namedBy(decls, topic) {
		pages = append(pages, helpPage(screen, decl))
	}
	if found := s.find(":" + strings.TrimPrefix(topic, ":")); found != nil {
		pages = append(pages, commandTable(screen, []command{*found}))
		if found.flags != nil {
			pages = append(pages, message(found.flags().FlagUsagesWrapped(screen.Width)))
		}
	}
	if _, named := s.live.js.Lookup(topic); named {
		if value, shown := s.Inspect(topic); shown {
			pages = append(pages, value)
		}
	}
	if pages != nil {
		return text.Stack(pages...), nil
	}
	return s.search(screen, decls, topic)
}

// overview lists the commands: with what each does if whole or if the screen has room, and otherwise by name.
func (s *Session) overview(screen viz.Screen, whole bool) text.Page {
	rest := message("Anything else is JavaScript, with tensors in fr and programs in ipu. Try :help matMul, " +
		":help fr.nn for a list, or :help fidelity for what the model leaves out. " +
		"Tab completes, and Ctrl-R searches the history.").Wrapped(screen.Width)
	if page := text.Stack(commandTable(screen, s.commands), rest); whole || len(page) < screen.Height {
		return page
	}
	const margin = 9
	list := screen.Builder()
	for _, group := range commandGroups() {
		var usages []text.Line
		for _, c := range group.commands {
			usages = append(usages, text.Join(text.Strong.Line(c.name), text.Dim.Line(c.usage()[len(c.name):])))
		}
		list.Hang(text.Accent.Line(group.title).PadRight(margin), text.Flow(list.Width-margin, text.Spaces(2), usages))
	}
	list.Say(text.Normal, ":help all says what each one does, and :help :why explains one.")
	return text.Stack(list.Page(), rest)
}

// Inspect is the value of a top-level name, or else the help for exactly that function or command.
func (s *Session) Inspect(name string) (page text.Page, found bool) {
	if value, named := s.live.js.Lookup(name); named {
		err := s.live.interruptibly(context.Background(), func() error {
			page = s.live.js.Display(value)
			return nil
		})
		return page, err == nil
	}
	if s.find(name) == nil && namedBy(s.live.js.Decls(), name) == nil {
		return nil, false
	}
	page, err := s.Help(name)
	return page, err == nil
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

func helpPage(screen viz.Screen, decl jsbind.Help) text.Page {
	indent := text.Spaces(2)
	doc := decl.Doc
	if len(decl.Options) > 0 {
		doc += "\nOptions: " + strings.Join(decl.Options, ", ")
	}
	body := text.Normal.Page(doc).Wrapped(max(screen.Width-indent.Width(), 10))
	if decl.Example != "" {
		// It is not wrapped, so that it can be copied.
		body = slices.Concat(body, message("Example:"), syntax.Paint(decl.Example).Hanging(indent))
	}
	return append(text.Strong.Page(decl.Signature).Wrapped(screen.Width), body.Hanging(indent)...)
}

// search lists what has the words in its name, then what has them in its description.
func (s *Session) search(screen viz.Screen, decls []jsbind.Help, words string) (text.Page, error) {
	for _, c := range s.commands {
		decls = append(decls, jsbind.Help{Name: c.name, Doc: c.doc})
	}
	has := func(in string) bool { return strings.Contains(strings.ToLower(in), strings.ToLower(words)) }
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
		return nil, fault.New("nothing is named %q, or has that in its description", words).WithNearest(lastPart(words),
			names)
	}
	width := 0
	for _, decl := range found {
		width = max(width, len(decl.Name))
	}
	list := screen.Builder()
	for _, decl := range found {
		summary, _, _ := strings.Cut(decl.Doc, "\n")
		list.Add(text.Join(text.Strong.Line(decl.Name).PadRight(width+2), text.Normal.Line(summary)))
	}
	return list.Page(), nil
}

func commandTable(screen viz.Screen, commands []command) (table text.Page) {
	width := 0
	for _, c := range commands {
		width = max(width, text.Strong.Line(c.usage()).Width()+2)
	}
	for _, c := range commands {
		doc := text.Normal.Page(c.doc).Wrapped(max(screen.Width-width, 10))
		table = append(table, doc.Hanging(text.Strong.Line(c.usage()).PadRight(width))...)
	}
	return table
}

// say is a sentence, wrapped to the screen.
func (c *call) say(sentence string) text.Page { return message(sentence).Wrapped(c.screen().Width) }
