package files

import (
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"frepl/internal/fault"
)

// MaxText is the bytes of a file that is read as one string.
const MaxText = 1 << 30

// ReadText reads a UTF-8 file, or a UTF-16 one with a byte-order mark. The mark is dropped; line ends are kept.
// Bytes that are not UTF-8 are an error that gives their line.
func ReadText(path string) (string, error) { return ReadEncodedText(path, "") }

// ReadEncodedText is ReadText for a file whose encoding is named by a WHATWG label, or by "" for UTF-8.
func ReadEncodedText(path, label string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", cannotRead(path, err)
	}
	defer func() { _ = file.Close() }() // it was only read
	info, err := file.Stat()
	if err != nil {
		return "", cannotRead(path, err)
	}
	tooLong := fault.New("cannot read %s: it is longer than the %d GiB that a text may be", path, MaxText>>30)
	if info.Size() > MaxText {
		return "", tooLong
	}
	limited := &io.LimitedReader{R: file, N: MaxText + 1} // a pipe or a device has no size, and may have no end
	text, err := decodeText(limited, int(info.Size()), label)
	if limited.N == 0 {
		return "", tooLong
	}
	if err != nil {
		return "", within("cannot read "+path, err)
	}
	return string(text), nil
}

// decodeText turns about size bytes into UTF-8. Every text that users give us comes through here.
func decodeText(source io.Reader, size int, label string) ([]byte, error) {
	var decoder transform.Transformer = transform.Nop
	if label != "" {
		named, err := htmlindex.Get(label)
		if err != nil {
			return nil, fault.New("there is no encoding %q", label).
				WithFix(`use a name such as "windows-1252" or "shift_jis"`)
		}
		if named != unicode.UTF8 { // whose decoder would replace bad bytes
			decoder = named.NewDecoder()
		}
	}
	text := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	decoded := transform.NewReader(source, unicode.BOMOverride(decoder))
	_, err := text.ReadFrom(transform.NewReader(decoded, encoding.UTF8Validator))
	if errors.Is(err, encoding.ErrInvalidUTF8) {
		lines := bytes.Split(text.Bytes(), []byte("\n"))
		return nil, atLine(len(lines), "what follows %s is not UTF-8 text", quote(string(lines[len(lines)-1]))).
			WithFix(`save the file as UTF-8; fr.io.load and readText also take {encoding: "windows-1252"}`)
	}
	return text.Bytes(), err
}
