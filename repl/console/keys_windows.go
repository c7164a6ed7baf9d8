package console

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"

	events "github.com/charmbracelet/x/windows"
	"golang.org/x/sys/windows"
)

// rawKeys reads a console that makeRaw has set up.
func rawKeys(terminal *os.File) io.Reader { return &consoleKeys{handle: windows.Handle(terminal.Fd())} }

// consoleKeys spells a console's key events as a terminal would send them. Reading the console as a file would not do:
// that takes Ctrl-Z for the end of the input, and drops the arrows that were pressed while a cell ran.
type consoleKeys struct {
	handle    windows.Handle
	pending   bytes.Buffer
	firstHalf rune // of a character that takes two events
}

func (c *consoleKeys) Read(into []byte) (int, error) {
	for c.pending.Len() == 0 {
		var records [256]events.InputRecord
		var count uint32
		if err := events.ReadConsoleInput(c.handle, &records[0], uint32(len(records)), &count); err != nil {
			return 0, err
		}
		for _, event := range records[:count] {
			if event.EventType == windows.KEY_EVENT {
				c.add(event.KeyEvent())
			}
		}
	}
	return c.pending.Read(into)
}

func (c *consoleKeys) add(event events.KeyEventRecord) {
	// A character that is typed by its number comes when Alt is let go.
	byNumber := event.VirtualKeyCode == windows.VK_MENU && event.Char != 0
	if !event.KeyDown && !byNumber {
		return
	}
	if utf16.IsSurrogate(event.Char) {
		if c.firstHalf == 0 {
			c.firstHalf = event.Char
			return
		}
		event.Char, c.firstHalf = utf16.DecodeRune(c.firstHalf, event.Char), 0
	}
	c.pending.WriteString(strings.Repeat(spell(event), max(int(event.RepeatCount), 1)))
}

// sequenceEnds has what follows "\x1b[" for each key that has no character.
var sequenceEnds = map[uint16]string{
	windows.VK_UP: "A", windows.VK_DOWN: "B", windows.VK_RIGHT: "C", windows.VK_LEFT: "D", windows.VK_HOME: "H",
	windows.VK_END: "F", windows.VK_DELETE: "3~", windows.VK_PRIOR: "5~", windows.VK_NEXT: "6~",
}

func spell(event events.KeyEventRecord) string {
	ctrl := event.ControlKeyState&(windows.LEFT_CTRL_PRESSED|windows.RIGHT_CTRL_PRESSED) != 0
	alt := event.ControlKeyState&(windows.LEFT_ALT_PRESSED|windows.RIGHT_ALT_PRESSED) != 0
	shift := event.ControlKeyState&windows.SHIFT_PRESSED != 0
	end := sequenceEnds[event.VirtualKeyCode]
	switch {
	case event.Char == '\t' && shift:
		return "\x1b[Z"
	case event.Char != 0 && alt && !ctrl: // with both it is AltGr, which only picks the character
		return fmt.Sprintf("\x1b%c", event.Char)
	case event.Char != 0:
		return string(event.Char)
	case end == "", alt: // with Alt, the keypad's arrows are the digits of a character's number
		return ""
	case ctrl && len(end) == 1:
		return "\x1b[1;5" + end
	}
	return "\x1b[" + end
}
