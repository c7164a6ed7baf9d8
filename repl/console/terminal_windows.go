package console

import (
	"os"

	"golang.org/x/sys/windows"
	"golang.org/x/term"
)

// enableEscapes asks a console to obey escape codes, which it would otherwise print. A legacy console refuses.
// It is asked each time, since the user's editor may change the mode.
func enableEscapes(terminal *os.File) bool {
	const needed = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	handle := windows.Handle(terminal.Fd())
	var mode uint32
	if windows.GetConsoleMode(handle, &mode) != nil {
		return false
	}
	return mode&needed == needed || windows.SetConsoleMode(handle, mode|needed) == nil
}

// makeRaw has the console send each key as it is pressed. It also sets ENABLE_VIRTUAL_TERMINAL_INPUT, without which
// a paste is not marked.
func makeRaw(terminal *os.File) error {
	_, err := term.MakeRaw(int(terminal.Fd()))
	return err
}
