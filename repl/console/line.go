package console

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"runtime"
	"strings"
	"unicode"

	"github.com/chzyer/readline"

	"frepl/repl/editor"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

// readlineKeys is the keys that readline acts on, as it spells them. Any other key ends its turn.
var readlineKeys = map[string]string{
	"left": "\x02", "right": "\x06", "home": "\x01", "end": "\x05", "word left": "\x1bb", "word right": "\x1bf",
	"backspace": "\x7f", "kill word left": "\x17", "kill word right": "\x1bd",
	"ctrl-d": "\x04", "ctrl-k": "\x0b", "ctrl-t": "\x14", "ctrl-u": "\x15", "ctrl-y": "\x19",
	// Readline takes Delete for Ctrl-D, which on an empty line ends the session. So a space is typed first, and rubbed
	// out after.
	"delete": " \x04\x08",
}

// longestLine is in bytes. Readline redraws the line for each character, which is too slow for a longer one.
const longestLine = 800

// lineEditor is readline, which edits a cell for as long as that is one line.
// It is also readline's input, Painter and Listener. Those run on readline's goroutines, but only while edit waits.
type lineEditor struct {
	readline *readline.Instance
	keys     *bufio.Reader
	color    bool

	pending bytes.Buffer // for readline to read
	cursor  int          // in characters
	last    key          // the one that ended readline's turn
}

func newLineEditor(keys *bufio.Reader, screen *os.File, color bool) (l *lineEditor, err error) {
	l = &lineEditor{keys: keys, color: color}
	stayRaw := func() error { return nil } // the prompt sets the terminal's mode
	l.readline, err = readline.NewEx(&readline.Config{
		Stdin:                  readline.NewCancelableStdin(l),
		Stdout:                 screen,
		Painter:                l,
		Listener:               l,
		UniqueEditLine:         true, // so it erases the line when its turn ends
		HistoryLimit:           -1,   // the prompt has the history
		DisableAutoSaveHistory: true,
		FuncMakeRaw:            stayRaw,
		FuncExitRaw:            stayRaw,
		FuncGetWidth: func() int {
			width, _ := size(screen)
			return width
		},
	})
	return l, err
}

// canEdit reports whether readline can take over. It can only start with its cursor at the end.
func (l *lineEditor) canEdit(draft *editor.Editor) bool {
	if runtime.GOOS == "windows" { // there it misplaces a line that fills the width, and never learns of a new width
		return false
	}
	return draft.After() == "" && len(draft.Before()) <= longestLine &&
		!strings.ContainsFunc(draft.Before(), unicode.IsControl)
}

// edit lets readline change the draft, until a key comes that is not readline's. It returns that key.
func (l *lineEditor) edit(label string, draft *editor.Editor) (key, error) {
	l.cursor = len([]rune(draft.Text()))
	l.readline.SetPrompt(text.Strong.Paint(label, l.color))
	l.readline.Operation.SetBuffer(draft.Text())
	line, err := l.readline.Readline()
	characters := []rune(line)
	cursor := min(l.cursor, len(characters))
	draft.Set(string(characters[:cursor]), string(characters[cursor:]))
	return l.last, err
}

// Read gives readline its keys, and Enter in place of one that is not its own.
func (l *lineEditor) Read(into []byte) (int, error) {
	if l.pending.Len() > 0 {
		return l.pending.Read(into)
	}
	pressed, err := readKey(l.keys)
	switch {
	case err != nil:
		l.last = key{name: "ctrl-c"} // readline hands over what was typed, which must not run
		return 0, io.EOF
	case pressed.name == "":
		l.pending.WriteString(pressed.text)
	case readlineKeys[pressed.name] != "":
		l.pending.WriteString(readlineKeys[pressed.name])
	default:
		l.last = pressed
		l.pending.WriteString("\r")
	}
	return l.pending.Read(into)
}

// OnChange follows readline's cursor, which Enter moves to the end. It passes over the keys that end a turn, since
// readline reports those after edit has gone on.
func (l *lineEditor) OnChange(_ []rune, cursor int, pressed rune) (_ []rune, _ int, changed bool) {
	if pressed != 0 && pressed != readline.CharEnter && pressed != readline.CharDelete {
		l.cursor = cursor
	}
	return nil, 0, false
}

// Paint colours the line.
func (l *lineEditor) Paint(line []rune, _ int) []rune {
	return []rune(syntax.PaintInput(string(line))[0].Line.Render(l.color))
}
