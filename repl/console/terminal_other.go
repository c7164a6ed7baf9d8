//go:build !windows

package console

import (
	"io"
	"os"

	"github.com/chzyer/readline"
)

// enableEscapes reports whether a terminal obeys escape codes. Here none has to be asked to.
func enableEscapes(*os.File) bool { return true }

// makeRaw has the terminal send each key as it is pressed. Unlike term.MakeRaw, it lets "\n" still start a new line.
func makeRaw(terminal *os.File) error {
	_, err := readline.MakeRaw(int(terminal.Fd()))
	return err
}

// rawKeys reads a terminal that makeRaw has set up.
func rawKeys(terminal *os.File) io.Reader { return terminal }
