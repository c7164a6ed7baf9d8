package repl

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/repl/syntax"
)

// Output is where one call of Execute writes. Only Stdout and Stderr are needed.
type Output struct {
	Stdout, Stderr io.Writer
	ColorErrors    bool
	// Views gets each cell's value and each command's picture in one Write. If nil, Stdout does.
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
	fmt.Fprint(o.Stderr, endLine(asCellError(err).Report(o.ColorErrors)))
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

func withNote(err error, format string, args ...any) error {
	noted := asCellError(err)
	noted.Fault = noted.Fault.WithNote(format, args...)
	return noted
}

func (o Output) warn(format string, args ...any) {
	fmt.Fprint(o.Stderr, syntax.Yellow.If(o.ColorErrors, "warning:"), " ", endLine(syntax.Harmless(fmt.Sprintf(format, args...))))
}

func (o Output) forValue() Output {
	if o.Values != nil {
		o.Views = o.Values
	}
	return o
}

func (o Output) view(text string) {
	if o.Views == nil {
		o.Views = o.Stdout
	}
	fmt.Fprint(o.Views, text)
}

func endLine(text string) string { return strings.TrimSuffix(text, "\n") + "\n" }

// show prints a view, shortened if the output asks for that.
func (s *Session) show(out Output, text string) {
	screen := s.options.Screen()
	if lines := strings.Count(text, "\n"); out.Shorten && lines > screen.Height {
		s.shortened = text
		room := max(screen.Height-4, 3)
		all := strings.SplitAfter(text, "\n")
		gap := syntax.Dim.If(screen.Color, fmt.Sprintf("… %d more lines; :more shows all", lines-room))
		text = strings.Join(all[:room-room/3], "") + gap + "\n" + strings.Join(all[lines-room/3:], "")
	}
	out.view(text)
}

// recording keeps the start of what a cell shows, for :export and :save.
type recording struct {
	text strings.Builder
	cut  bool
}

func (r *recording) Write(p []byte) (int, error) {
	const limit = 256 << 10
	if !r.cut && r.text.Len()+len(p) > limit {
		r.cut = true
		r.text.WriteString("… the rest was not kept\n")
	}
	if !r.cut {
		r.text.Write(p)
	}
	return len(p), nil
}

// writerFunc lets a writer follow the output of whichever cell is running.
type writerFunc func() io.Writer

func (f writerFunc) Write(p []byte) (int, error) { return f().Write(p) }
