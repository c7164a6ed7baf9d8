//go:build unix

package main

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/term"
)

const enterScreen, leaveScreen = "\x1b[?1049h", "\x1b[?1049l"

// await reads what the terminal is sent, escape codes and all, up to some text.
func (term *terminal) await(code string) {
	term.t.Helper()
	for raw := ""; !strings.Contains(raw, code); {
		select {
		case more := <-term.shown:
			raw += more
		case <-time.After(30 * time.Second):
			term.t.Fatalf("%q is not in %q", code, raw)
		}
	}
}

func TestExplorerGivesTheTerminalBack(t *testing.T) {
	dir := newProject(t).dir
	prompt := openTerminal(t, dir, "--tiles", "4", "-i", "shared.js")
	prompt.send("", "[2] ")
	prompt.send(":explore\r", "[Chip]", "quit")
	prompt.send("g3\r", "3")
	prompt.send("q", "[2] ")
	prompt.send("6 * 7\r", "42")

	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		alone := openTerminal(t, dir, "explore", "--tiles", "4", "shared.js")
		alone.await(enterScreen)
		raw, _ := term.GetState(int(alone.keys.Fd()))
		_ = alone.cmd.Process.Signal(signal)
		alone.await(leaveScreen)
		_ = alone.cmd.Wait()
		after, err := term.GetState(int(alone.keys.Fd()))
		if status := alone.cmd.ProcessState.ExitCode(); status != 128+int(signal) || err == nil && *after == *raw {
			t.Errorf("after %v the status is %d, or the terminal is still raw", signal, status)
		}
	}
}

// The test's terminal has no shell to control jobs, as under ssh -t, so the system ignores Ctrl-Z's stop.
func TestExplorerTakesTheTerminalAgain(t *testing.T) {
	alone := openTerminal(t, newProject(t).dir, "explore", "--tiles", "4", "shared.js")
	alone.await(enterScreen)
	_, _ = alone.keys.WriteString("\x1a")
	alone.await(leaveScreen)
	alone.await(enterScreen)
	_ = alone.cmd.Process.Signal(syscall.SIGCONT)
	alone.await(enterScreen)
	alone.send("g", "Go to tile")
}

func TestExplorerNeedsATerminal(t *testing.T) {
	p := newProject(t)
	p.expect("explore shared.js", 2, "needs a terminal")
	p.expect("-e :explore", 2, "needs a terminal")
}
