package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/chzyer/readline"
	"golang.org/x/term"

	"frepl/internal/ending"
	"frepl/repl"
	"frepl/repl/syntax"
)

// prompt reads cells with readline. It is also readline's Painter and AutoCompleter.
type prompt struct {
	session *repl.Session
	lines   *readline.Instance
	screen  *os.File
	color   bool
	history history
	folder  folder

	earlier    string // the finished lines of the cell being typed
	suggestion string // what the next line starts as
}

// Prompt reads and runs cells until :quit or Ctrl-D. The history is kept in stateDir. It runs opening first, if there is one.
func (c *Console) Prompt(session *repl.Session, stateDir, opening string) (err error) {
	if c.original, err = term.GetState(int(os.Stdin.Fd())); err != nil {
		return err
	}
	defer ending.Defer(c.restore)()
	_, release := ending.Catch(os.Interrupt) // or a Ctrl-C between two cells would end the session
	defer release()
	p := &prompt{session: session, screen: screenFile(), color: c.colors(screenFile()), history: historyIn(stateDir)}
	if err := p.open(); err != nil {
		return err
	}
	defer func() { _ = p.lines.Close() }()

	out := c.Output()
	out.Cost, out.Shorten = c.status.above(p.screen), isTerminal(os.Stdout)
	out.Suggest = func(input string) { p.suggestion = input }
	for input, err := opening, error(nil); ; input, err = p.read() {
		if err == nil {
			err = c.Run(session, func(ctx context.Context) error { return session.Execute(ctx, input, out) })
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if errors.Is(err, repl.ErrQuit) {
			return nil
		} else if err != nil {
			out.Report(err)
		}
	}
}

func (p *prompt) open() (err error) {
	var raw readline.RawMode
	p.lines, err = readline.NewEx(&readline.Config{
		Stdin:                  readline.NewCancelableStdin(&pasteFilter{keys: bufio.NewReader(os.Stdin), folder: &p.folder}),
		Stdout:                 p.screen,
		Painter:                p,
		AutoComplete:           p,
		HistoryLimit:           historyKept,
		HistorySearchFold:      true,
		DisableAutoSaveHistory: true,
		EOFPrompt:              "\n",
		FuncGetWidth:           p.width,
		FuncMakeRaw: func() error {
			fmt.Fprint(p.screen, pasteModeOn)
			return raw.Enter()
		},
		FuncExitRaw: func() error {
			fmt.Fprint(p.screen, pasteModeOff)
			return raw.Exit()
		},
	})
	if err != nil {
		return err
	}
	for _, entry := range p.history.load() {
		p.recall(entry)
	}
	return nil
}

func (p *prompt) width() int {
	width, _ := size(p.screen)
	return width
}

// recall makes entry the one that the up arrow finds. Readline has no file of its own, so it cannot fail.
func (p *prompt) recall(entry string) { _ = p.lines.SaveHistory(p.folder.fold(entry)) }

// read returns one complete input. Ctrl-C drops what was typed of it.
func (p *prompt) read() (string, error) {
	first := fmt.Sprintf("[%d] ", p.session.NextCell())
	if p.session.Paused() {
		first = "[paused] "
	}
	for p.earlier = ""; ; {
		p.lines.SetPrompt(syntax.Entered(first, p.earlier, "")[0].Line.Render(p.color))
		if p.suggestion != "" {
			p.lines.Operation.SetBuffer(p.folder.fold(p.suggestion))
			p.suggestion = ""
		}
		line, err := p.lines.Readline()
		if errors.Is(err, readline.ErrInterrupt) || errors.Is(err, io.EOF) && p.earlier != "" {
			return "", nil
		} else if err != nil {
			return "", err
		}
		p.redrawUnfolded(first, line)
		input := p.earlier + p.folder.unfold(line)
		if strings.TrimSpace(input) == "" {
			return p.emptyLine(), nil
		}
		// Saving nothing leaves the entry that was recalled, which readline would otherwise save in place of the cell.
		p.recall("")
		if !p.session.Incomplete(input) {
			p.recall(input)
			_ = p.history.add(input) // the journal warns of a state folder that cannot be written
			return input, nil
		}
		p.earlier = input + "\n"
	}
}
