// Package console connects a session to the process's standard streams.
//
// It owns all that needs a terminal: the prompt with its history, completion and paste; the progress
// bar; Ctrl-C; and the user's editor. Start at Console.Run, which every mode uses, and Console.Prompt.
package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"frepl/internal/ending"
	"frepl/repl"
	"frepl/viz"
)

// StatusInterrupted is the exit status after Ctrl-C, as shells count it.
const StatusInterrupted = 130

// ErrInterrupted is the cause with which Ctrl-C cancels the context of Run.
var ErrInterrupted = errors.New("interrupted")

// Console is the standard streams, and what is known about them.
type Console struct {
	color    string
	width    int
	status   statusLine
	original *term.State // the terminal's mode before the prompt; nil without a prompt
}

// New takes the values of --color and --width. A width of 0 follows the terminal.
func New(color string, width int) *Console {
	return &Console{color: color, width: width, status: statusLine{terminal: os.Stderr}}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// canDraw reports whether file is a terminal that obeys escape codes.
func canDraw(file *os.File) bool { return isTerminal(file) && !isDumb(file) }

func isDumb(file *os.File) bool {
	return os.Getenv("TERM") == "dumb" || isTerminal(file) && !enableEscapes(file)
}

// Interactive reports whether a person is typing the input.
func (c *Console) Interactive() bool { return isTerminal(os.Stdin) }

func (c *Console) colors(file *os.File) bool {
	draws := canDraw(file) // this also readies a Windows console, so it comes first
	if c.color != "auto" {
		return c.color == "always"
	}
	forced := os.Getenv("CLICOLOR_FORCE")
	return os.Getenv("NO_COLOR") == "" && (draws || forced != "" && forced != "0")
}

func size(file *os.File) (width, height int) {
	width, height, _ = term.GetSize(int(file.Fd())) // a pipe has no size
	return cmp.Or(max(width, 0), 80), cmp.Or(max(height, 0), 24)
}

// Screen is the present size and colour of standard output.
func (c *Console) Screen() viz.Screen {
	width, height := size(os.Stdout)
	return viz.Screen{Width: cmp.Or(c.width, width), Height: height, Color: c.colors(os.Stdout)}
}

// Output is the standard streams, written so that they do not mix with the progress bar.
func (c *Console) Output() repl.Output {
	out := repl.Output{Stdout: c.status.above(&Stdout), Stderr: c.status.above(os.Stderr),
		ColorErrors: c.colors(os.Stderr)}
	if isTerminal(os.Stderr) { // in a file a message stays on one line, where grep can find it
		out.Width = func() int {
			width, _ := size(os.Stderr)
			return width
		}
	}
	return out
}

// Run calls f with a context that Ctrl-C cancels, and shows the session's progress meanwhile.
func (c *Console) Run(session *repl.Session, f func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	signals, release := ending.Catch(os.Interrupt)
	defer release()
	finished, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		c.watch(session, signals, finished, cancel)
	}()
	defer func() {
		close(finished)
		<-stopped
		c.status.set("")
	}()
	return f(ctx)
}

func (c *Console) watch(session *repl.Session, signals <-chan os.Signal, finished <-chan struct{},
	cancel context.CancelCauseFunc) {
	ticker := time.NewTicker(200 * time.Millisecond)
	defer ticker.Stop()
	var bar progressBar
	var stopping <-chan time.Time
	warned, draws := false, canDraw(os.Stderr)
	for {
		select {
		case <-finished:
			return
		case <-signals:
			if warned {
				c.Abandon(ErrInterrupted, StatusInterrupted)
			}
			if stopping == nil {
				c.status.set("")
				if draws {
					fmt.Fprint(os.Stderr, eraseLine) // the terminal's own "^C"
				}
				cancel(ErrInterrupted)
				stopping = time.After(time.Second)
			}
		case <-stopping:
			warned = true
			fmt.Fprintln(c.Output().Stderr, "The cell has not stopped yet. Another Ctrl-C ends frepl.")
		case now := <-ticker.C:
			if progress, running := session.Progress(); running && draws && stopping == nil {
				width, _ := size(os.Stderr)
				c.status.set(bar.text(progress, now, width-1))
			}
		}
	}
}

// Abandon ends the process, when the code that is running cannot be stopped.
func (c *Console) Abandon(reason error, status int) {
	c.status.set("")
	message := fmt.Sprintf("frepl: %v, in code that cannot be stopped", reason)
	if c.original != nil {
		c.restore() // before the message, which raw mode would misplace
		message += "; frepl --resume has the earlier cells"
	}
	fmt.Fprintln(os.Stderr, message)
	ending.Exit(status)
}

// screenFile is where the prompt is drawn: standard output, unless that goes to a file.
func screenFile() *os.File {
	if isTerminal(os.Stdout) {
		return os.Stdout
	}
	return os.Stderr
}

// restore puts the terminal back as it was before the prompt.
func (c *Console) restore() {
	if !isDumb(screenFile()) {
		fmt.Fprint(screenFile(), pasteModeOff)
	}
	_ = term.Restore(int(os.Stdin.Fd()), c.original) // it may have gone away
}
