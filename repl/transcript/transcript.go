// Package transcript checks recorded sessions against what frepl prints now.
//
// A transcript is text. Lines before the first input may give "flags: …", which can include --width and
// --color=always. ">>> " starts an input, "... " continues it, and "### " starts a comment. All else is
// the exact output, with "! " before each line of standard error and "␛" for the escape character.
package transcript

import (
	"bytes"
	"context"
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"frepl/repl"
	"frepl/viz"
)

// Replay runs the inputs of a transcript in a new session, and returns the transcript with today's output.
// Files are read and written in the working directory.
func Replay(recorded string) (string, error) {
	lines := strings.Split(strings.TrimSuffix(recorded, "\n"), "\n")
	session, err := start(lines)
	if err != nil {
		return "", err
	}
	defer session.Close()
	var now bytes.Buffer
	for i := 0; i < len(lines); i++ {
		input, isInput := strings.CutPrefix(lines[i], ">>> ")
		if isInput || strings.HasPrefix(lines[i], "### ") || strings.HasPrefix(lines[i], "flags: ") {
			now.WriteString(lines[i] + "\n")
		}
		if !isInput {
			continue
		}
		for i+1 < len(lines) && strings.HasPrefix(lines[i+1], "... ") {
			i++
			input += "\n" + strings.TrimPrefix(lines[i], "... ")
			now.WriteString(lines[i] + "\n")
		}
		shown, _ := Enter(context.Background(), session, input) // an error is part of what is shown
		now.WriteString(shown)
	}
	return now.String(), nil
}

// Enter runs one input, and returns its output as a transcript has it, with any error that is returned too.
func Enter(ctx context.Context, session *repl.Session, input string) (shown string, err error) {
	var output bytes.Buffer
	out := repl.Output{Stdout: &marked{&output, ""}, Stderr: &marked{&output, "! "}}
	err = session.Execute(ctx, input, out)
	if err != nil && !errors.Is(err, repl.ErrQuit) {
		out.Report(err)
	}
	return output.String(), err
}

func start(lines []string) (*repl.Session, error) {
	var words []string
	for _, line := range lines {
		if strings.HasPrefix(line, ">>> ") {
			break
		}
		if rest, ok := strings.CutPrefix(line, "flags: "); ok {
			words = strings.Fields(rest)
		}
	}
	settings, flags := repl.SettingFlags(), pflag.NewFlagSet("transcript", pflag.ContinueOnError)
	flags.AddFlagSet(settings)
	width, color := flags.Int("width", 80, ""), flags.String("color", "never", "")
	if err := flags.Parse(words); err != nil {
		return nil, err
	}
	screen := viz.Screen{Width: *width, Height: 24, Color: *color == "always"}
	return repl.New(repl.Options{Flags: repl.GivenFlags(settings), Screen: func() viz.Screen { return screen }})
}

// marked writes each line behind a mark.
type marked struct {
	to   *bytes.Buffer
	mark string
}

func (m *marked) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if m.to.Len() == 0 || bytes.HasSuffix(m.to.Bytes(), []byte("\n")) {
			m.to.WriteString(m.mark)
		}
		m.to.Write(bytes.ReplaceAll(line, []byte("\x1b"), []byte("␛")))
	}
	return len(p), nil
}
