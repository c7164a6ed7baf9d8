package files

import (
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"unicode/utf8"

	"frepl/internal/fault"
)

func cannotRead(path string, err error) *fault.Error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New("cannot read %s: there is no such file", path)
	}
	return fault.New("cannot read %s: %v", path, systemCause(err))
}

// within puts a place in front of an error's message.
func within(place string, err error) *fault.Error {
	var known *fault.Error
	if !errors.As(err, &known) {
		known = fault.New("%v", systemCause(err))
	}
	known.Message = place + ": " + known.Message
	return known
}

func atLine(line int, format string, args ...any) *fault.Error {
	return fault.New("line %d: %s", line, fmt.Sprintf(format, args...))
}

// quote shows a piece of a file in a message, escaped and kept short.
func quote(text string) string {
	const limit = 80
	if utf8.RuneCountInString(text) > limit {
		return fmt.Sprintf("%.*q…", limit, text)
	}
	return strconv.Quote(text)
}

// errUnsupported is the cause of an error for an array that is sound, but that no tensor could hold.
var errUnsupported = errors.New("no dtype holds the array")

func unsupported(format string, args ...any) *fault.Error {
	err := fault.New(format, args...)
	err.Cause = errUnsupported
	return err
}
