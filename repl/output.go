package repl

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/viz/text"
)

// Output is where one call of Execute writes. Only Stdout and Stderr are needed.
type Output struct {
	Stdout, Stderr io.Writer
	ColorErrors    bool
	// Width is the columns that errors and warnings are wrapped to. If it is nil, they are not wrapped.
	Width func() int
	// Views gets each cell's value and each command's picture, as a page if it is a text.PageWriter. If nil, Stdout
	// does.
	Views io.Writer
	// Values takes the cells' values away from Views, unless it is nil.
	Values io.Writer
	// Cost gets the line that says what a cell added to the graph.
	Cost io.Writer
	// Shorten cuts a view that is longer than the screen, and keeps the whole for :more.
	Shorten bool
	// Suggest offers text for the user to change and enter next.
	Suggest func(input string)
	// InNotebook says that the front end sends no empty line, and puts a suggestion in a cell of its own.
	InNotebook bool
}

func (o Output) hasEnterKey() bool { return o.Suggest != nil && !o.InNotebook }

func silence() Output { return Output{Stdout: io.Discard, Stderr: io.Discard} }

// Report prints an error of this package, with its place, source line, notes and fix.
func (o Output) Report(err error) {
	asCellError(err).Page(o.width()).Print(o.Stderr, o.ColorErrors)
}

func (o Output) width() int {
	if o.Width == nil {
		return math.MaxInt
	}
	return o.Width()
}

// asCellError gives any error the form that can be printed and annotated.
func asCellError(err error) *jsbind.Error {
	var inCell *jsbind.Error
	if errors.As(err, &inCell) {
		return inCell
	}
	var known *fault.Error
	if !errors.As(err, &known) {
		known = &fault.Error{Message: err.Error(), Cause: err}
	}
	return &jsbind.Error{Fault: known}
}

// Headline is an error's cause in one line, without its place.
func Headline(err error) string {
	first, _, _ := strings.Cut(asCellError(err).Fault.Headline(), "\n")
	return first
}

func withNote(err error, format string, args ...any) error {
	noted := asCellError(err)
	noted.Fault = noted.Fault.WithNote(format, args...)
	return noted
}

func (o Output) warn(format string, args ...any) {
	label := text.Join(text.Caution.Line("warning:"), text.Spaces(1))
	message(fmt.Sprintf(format, args...)).Prefixed(label, nil).Wrapped(o.width()).Print(o.Stderr, o.ColorErrors)
}

// recordingWarnings sends a copy of standard error to a recorder.
func (o Output) recordingWarnings(copyTo *text.Recorder) Output {
	both := []io.Writer{copyTo, o.Stderr}
	o.Stderr = cellStream{func() []io.Writer { return both }, o.ColorErrors}
	return o
}

func (o Output) forValue() Output {
	if o.Values != nil {
		o.Views = o.Values
	}
	return o
}

// message is plain text as a page. The text may end in a newline.
func message(plain string) text.Page {
	if plain == "" {
		return nil
	}
	return text.Normal.Page(strings.TrimSuffix(plain, "\n"))
}

func endLine(line string) string { return strings.TrimSuffix(line, "\n") + "\n" }

// showWhole prints a view.
func (s *Session) showWhole(out Output, page text.Page) {
	if out.Views == nil {
		out.Views = out.Stdout
	}
	page.Print(out.Views, s.options.Screen().Color)
}

// show prints a view, shortened if the output asks for that.
func (s *Session) show(out Output, page text.Page) {
	if height := s.options.Screen().Height; out.Shorten && len(page) > height {
		s.shortened = page
		room := max(height-4, 3)
		gap := text.Lines(text.Dim.Linef("… %d more lines; :more shows all", len(page)-room))
		page = slices.Concat(page[:room-room/3], gap, page[len(page)-room/3:])
	}
	s.showWhole(out, page)
}

// newRecording keeps the start of what a cell shows, for :export and :save.
func newRecording() *text.Recorder { return &text.Recorder{Limit: 256 << 10} }

// cellStream is a text.PageWriter that follows the output of whichever cell is running.
type cellStream struct {
	to    func() []io.Writer
	color bool
}

func (s cellStream) Write(p []byte) (int, error) { return io.MultiWriter(s.to()...).Write(p) }

func (s cellStream) WritePage(page text.Page) {
	for _, w := range s.to() {
		page.Print(w, s.color)
	}
}
