//go:build unix

package explorer

import (
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	tea "charm.land/bubbletea/v2"
)

// suspend gives the terminal back, and stops the process. tea.Suspend would wait for ever where no shell controls the
// job, as under ssh -t, because the system ignores the stop there.
func suspend() tea.Cmd {
	const timeToStop = 200 * time.Millisecond
	return tea.Exec(away(func() {
		_ = syscall.Kill(0, syscall.SIGTSTP) // if it fails, the explorer goes on
		time.Sleep(timeToStop)
	}), nil)
}

// onResume takes the terminal again after a stop that came from outside, during which the shell has reset it.
func onResume(program *tea.Program) (cancel func()) {
	resumed := make(chan os.Signal, 1)
	signal.Notify(resumed, syscall.SIGCONT)
	go func() {
		for range resumed {
			program.Send(tea.Exec(away(func() {}), nil)())
		}
	}()
	return func() {
		signal.Stop(resumed)
		close(resumed)
	}
}

// away is a tea.ExecCommand: something to do while the terminal is as the user had it.
type away func()

func (a away) Run() error {
	a()
	return nil
}

func (away) SetStdin(io.Reader)  {}
func (away) SetStdout(io.Writer) {}
func (away) SetStderr(io.Writer) {}
