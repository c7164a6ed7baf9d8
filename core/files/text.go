package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"frepl/internal/fault"
)

// MaxText is the bytes of a file that is read as one string.
const MaxText = 1 << 30

func textTooLong(path string) error {
	return fault.New("cannot read %s: it is longer than the %d GiB that a text may be", path, MaxText>>30)
}

// ReadText reads a UTF-8 file, or a UTF-16 one with a byte-order mark. The mark is dropped; line ends are kept.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", cannotRead(path, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.Size() > MaxText {
		return "", textTooLong(path)
	}
	raw, err := io.ReadAll(io.LimitReader(file, MaxText+1)) // a pipe or a device has no size, and may have no end
	if err != nil {
		return "", cannotRead(path, err)
	} else if len(raw) > MaxText {
		return "", textTooLong(path)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), raw)
	if err != nil {
		return "", cannotRead(path, err)
	}
	return string(text), nil
}

// Garbled is a warning for text, which starts at a line of a file, if some of it could not be decoded. Otherwise it is empty.
func Garbled(path string, firstLine int, text string) string {
	before, _, found := strings.Cut(text, "\uFFFD")
	if !found {
		return ""
	}
	return fmt.Sprintf("%s:%d: a character is not valid UTF-8, and is read as \uFFFD; save the file as UTF-8", path, firstLine+strings.Count(before, "\n"))
}

func cannotRead(path string, err error) *fault.Error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New("cannot read %s: there is no such file", path)
	}
	return fault.New("cannot read %s: %v", path, systemCause(err))
}
