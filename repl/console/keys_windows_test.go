package console

import (
	"bufio"
	"errors"
	"io"
	"testing"

	events "github.com/charmbracelet/x/windows"
	"golang.org/x/sys/windows"
)

func TestConsoleEventsBecomeKeys(t *testing.T) {
	const altGr = windows.RIGHT_ALT_PRESSED | windows.LEFT_CTRL_PRESSED
	var c consoleKeys
	for _, event := range []events.KeyEventRecord{
		{KeyDown: true, VirtualKeyCode: windows.VK_SHIFT},
		{KeyDown: true, Char: '{', ControlKeyState: altGr},
		{Char: '{'},
		{KeyDown: true, VirtualKeyCode: windows.VK_UP, RepeatCount: 2},
		{KeyDown: true, VirtualKeyCode: windows.VK_LEFT, ControlKeyState: windows.LEFT_CTRL_PRESSED},
		{KeyDown: true, Char: 'f', ControlKeyState: windows.LEFT_ALT_PRESSED},
		{KeyDown: true, Char: 0xd83d}, {Char: 0xd83d}, {KeyDown: true, Char: 0xde00},
		{VirtualKeyCode: windows.VK_MENU, Char: 'é'},
		{KeyDown: true, Char: 0x1a, ControlKeyState: windows.LEFT_CTRL_PRESSED},
	} {
		c.add(event)
	}
	for _, character := range pasteStart + "a\rb" + pasteEnd + "\x1b[3~" { // as the console spells them itself
		c.add(events.KeyEventRecord{KeyDown: true, Char: character, RepeatCount: 1})
	}
	in := bufio.NewReader(&c.pending)
	for _, want := range []key{
		{text: "{"}, {name: "up"}, {name: "up"}, {name: "word left"}, {name: "word right"}, {text: "😀"}, {text: "é"},
		{name: "ctrl-z"}, {"paste", "a\nb"}, {name: "delete"},
	} {
		if got, err := readKey(in); got != want || err != nil {
			t.Fatalf("got %q and %v, want %q", got, err, want)
		}
	}
	if got, err := readKey(in); !errors.Is(err, io.EOF) {
		t.Errorf("%q is left over", got)
	}
}
