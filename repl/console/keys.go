package console

import (
	"bufio"
	"strings"
	"unicode"
)

const (
	pasteModeOn, pasteModeOff = "\x1b[?2004h", "\x1b[?2004l"
	pasteStart, pasteEnd      = "\x1b[200~", "\x1b[201~"
	escape                    = '\x1b'
)

// key is one press, or one paste. A character that is typed has only text.
type key struct{ name, text string }

// keyNames has what terminals send for each key that does something. They differ most for Home and End.
var keyNames = map[string]string{
	"\r": "enter", "\n": "enter", "\x1b\r": "alt-enter", "\x1b\n": "alt-enter", "\t": "tab", "\x1b[Z": "shift-tab",
	"\x7f": "backspace", "\b": "backspace", "\x1b[3~": "delete",
	"\x1b[A": "up", "\x1bOA": "up", "\x1b[B": "down", "\x1bOB": "down",
	"\x1b[D": "left", "\x1bOD": "left", "\x02": "left", "\x1b[C": "right", "\x1bOC": "right", "\x06": "right",
	"\x1b[H": "home", "\x1bOH": "home", "\x1b[1~": "home", "\x1b[7~": "home", "\x01": "home",
	"\x1b[F": "end", "\x1bOF": "end", "\x1b[4~": "end", "\x1b[8~": "end", "\x05": "end",
	"\x1b[1;5H": "start of cell", "\x1b<": "start of cell", "\x1b[1;5F": "end of cell", "\x1b>": "end of cell",
	"\x1bb": "word left", "\x1b[1;5D": "word left", "\x1b[1;3D": "word left",
	"\x1bf": "word right", "\x1b[1;5C": "word right", "\x1b[1;3C": "word right",
	"\x17": "kill word left", "\x1b\x7f": "kill word left", "\x1bd": "kill word right",
	"\x1b[5~": "page up", "\x1b[6~": "page down", "\x10": "up", "\x0e": "down",
	"\x03": "ctrl-c", "\x04": "ctrl-d", "\x07": "ctrl-g", "\x0b": "ctrl-k", "\x0c": "ctrl-l", "\x0f": "ctrl-o",
	"\x12": "ctrl-r", "\x13": "ctrl-s", "\x14": "ctrl-t", "\x15": "ctrl-u", "\x19": "ctrl-y", "\x1a": "ctrl-z",
}

// readKey waits for a key that means something, and passes over the others.
func readKey(in *bufio.Reader) (key, error) {
	for {
		sequence, err := readSequence(in)
		switch {
		case err != nil:
			return key{}, err
		case sequence == pasteStart:
			return readPaste(in)
		case keyNames[sequence] != "":
			return key{name: keyNames[sequence]}, nil
		case !strings.ContainsFunc(sequence, unicode.IsControl):
			return key{text: sequence}, nil
		}
	}
}

// readSequence reads a character, or an escape sequence.
func readSequence(in *bufio.Reader) (string, error) {
	first, _, err := in.ReadRune()
	if err != nil || first != escape {
		return string(first), err
	}
	second, _, err := in.ReadRune()
	if second == escape || second == '\x03' { // Escape was pressed alone, which must not swallow this key
		return string(first), in.UnreadRune()
	}
	sequence := string([]rune{first, second})
	for more := second == '[' || second == 'O'; more && err == nil; {
		var next rune
		next, _, err = in.ReadRune()
		sequence += string(next)
		more = ' ' <= next && next < '@' // digits and separators; a letter or "~" ends it
	}
	return sequence, err
}

// readPaste makes one key of what the terminal marks as pasted, so that its line ends do not run it, and its tabs do
// not complete.
func readPaste(in *bufio.Reader) (key, error) {
	var pasted strings.Builder
	for !strings.HasSuffix(pasted.String(), pasteEnd) {
		part, err := in.ReadString(pasteEnd[len(pasteEnd)-1])
		if err != nil {
			return key{}, err
		}
		pasted.WriteString(part)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimSuffix(pasted.String(), pasteEnd))
	return key{name: "paste", text: text}, nil
}
