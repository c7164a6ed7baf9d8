package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"

	"frepl/internal/ending"
	"frepl/repl"
	"frepl/repl/editor"
)

// Prompt reads and runs cells until :quit or Ctrl-D. The history is kept in stateDir. It runs opening first, if there
// is one.
func (c *Console) Prompt(session *repl.Session, stateDir, opening string) (err error) {
	c.original, err = term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	defer ending.Defer(c.restore)()
	_, release := ending.Catch(os.Interrupt) // or a Ctrl-C between two cells would end the session
	defer release()

	screen := screenFile()
	out := c.Output()
	out.Cost, out.Shorten = c.status.above(screen), isTerminal(os.Stdout)
	var read func() (string, error)
	if isDumb(screen) {
		p := &plainPrompt{session: session, lines: bufio.NewReader(os.Stdin), screen: screen, history: historyIn(stateDir)}
		read = p.read
	} else {
		p := &prompt{
			session: session, keys: bufio.NewReader(rawKeys(os.Stdin)), screen: screen, color: c.colors(screen),
			cooked: c.original, history: historyIn(stateDir),
		}
		if err := p.open(); err != nil {
			return err
		}
		defer func() { _ = p.line.readline.Close() }()
		read, out.Suggest = p.read, func(input string) { p.suggestion = input }
	}

	for input, err := opening, error(nil); ; input, err = read() {
		if err != nil {
			return withoutEOF(err)
		}
		err = c.Run(session, func(ctx context.Context) error { return session.Execute(ctx, input, out) })
		if errors.Is(err, repl.ErrQuit) {
			return nil
		} else if err != nil {
			out.Report(err)
		}
	}
}

func withoutEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func labelOf(session *repl.Session) string {
	if session.Paused() {
		return "[paused] "
	}
	return fmt.Sprintf("[%d] ", session.NextCell())
}

// prompt reads cells from a terminal. Readline edits the draft while it is one line, and the block editor when it is
// more. The keys that can turn one into the other, such as Enter and ↑, are handled here for both.
type prompt struct {
	session *repl.Session
	keys    *bufio.Reader
	screen  *os.File
	color   bool
	line    *lineEditor
	cooked  *term.State // the terminal's mode while a cell runs
	history history
	recall  recall

	label          string
	draft          editor.Editor
	suggestion     string // what the next draft starts as
	cycle          cycle
	blockCursorRow int // within the block that is on the screen
}

func (p *prompt) open() (err error) {
	for _, entry := range p.history.load() {
		p.recall.add(entry)
	}
	p.line, err = newLineEditor(p.keys, p.screen, p.color)
	return err
}

func (p *prompt) enterRawMode() error {
	fmt.Fprint(p.screen, pasteModeOn)
	return makeRaw(os.Stdin)
}

func (p *prompt) exitRawMode() {
	fmt.Fprint(p.screen, pasteModeOff)
	_ = term.Restore(int(os.Stdin.Fd()), p.cooked) // the terminal may have gone away
}

// read returns one complete input.
func (p *prompt) read() (string, error) {
	if err := p.enterRawMode(); err != nil {
		return "", err
	}
	defer p.exitRawMode()
	p.label = labelOf(p.session)
	p.draft.Set(p.suggestion, "")
	p.suggestion, p.cycle = "", cycle{}
	p.recall.start()

	for {
		pressed, err := p.nextKey()
		if err == nil && pressed.name == "ctrl-r" {
			pressed, err = p.search()
		}
		if err != nil {
			p.leave("")
			return "", err
		}
		switch {
		case pressed.name == "ctrl-c":
			return p.cancel(), nil
		case pressed.name == "ctrl-d" && p.draft.Text() == "":
			p.leave("")
			return "", io.EOF
		case pressed.name == "alt-enter",
			pressed.name == "enter" && p.draft.OnLastLine() && !p.session.Incomplete(p.draft.Text()):
			return p.accept(), nil
		}
		if err := p.handle(pressed); err != nil {
			return "", err
		}
	}
}

// nextKey shows the draft, and waits for a key that readline does not deal with itself.
func (p *prompt) nextKey() (key, error) {
	if p.line.canEdit(&p.draft) {
		p.eraseBlock()
		return p.line.edit(p.label, &p.draft)
	}
	if p.keys.Buffered() == 0 { // or it would be drawn only to be drawn again
		p.drawBlock()
	}
	return readKey(p.keys)
}

func (p *prompt) handle(pressed key) error {
	switch pressed.name {
	case "up", "page up":
		if pressed.name == "page up" || !p.draft.Up() {
			p.recall.move(-1, &p.draft)
		}
	case "down", "page down":
		if pressed.name == "page down" || !p.draft.Down() {
			p.recall.move(+1, &p.draft)
		}
	case "tab":
		p.complete(+1)
	case "shift-tab":
		p.complete(-1)
	case "ctrl-l":
		fmt.Fprint(p.screen, eraseScreen)
		p.blockCursorRow = 0
	case "ctrl-z":
		return p.suspend()
	default:
		p.edit(pressed)
	}
	return nil
}

// suspend stops the process until the shell resumes it. Windows has no such thing.
func (p *prompt) suspend() error {
	if runtime.GOOS == "windows" {
		return nil
	}
	p.eraseBlock()
	p.exitRawMode()
	p.line.readline.Terminal.SleepToResume()
	return p.enterRawMode()
}

// cancel drops the draft. One of several lines took some work, so ↑ brings it back.
func (p *prompt) cancel() string {
	p.leave("^C")
	if draft := p.draft.Text(); strings.Contains(draft, "\n") {
		p.recall.add(draft)
	}
	return ""
}

func (p *prompt) accept() string {
	p.leave("")
	input := strings.TrimRight(p.draft.Text(), " \n")
	if strings.TrimSpace(input) == "" {
		return p.emptyLine()
	}
	p.recall.add(input)
	_ = p.history.add(input) // the journal warns of a state folder that cannot be written
	return input
}

// emptyLine is what Enter alone stands for. In a lesson it also rubs out the offer that it takes up, so that the text
// reads on.
func (p *prompt) emptyLine() string {
	input, spentRows := p.session.ForEnter()
	if spentRows > 0 && isTerminal(os.Stdout) {
		fmt.Fprint(p.screen, up(spentRows+1)+eraseBelow)
	}
	return input
}
