//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// terminal is frepl on a pseudo-terminal.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	keys   *os.File
	shown  chan string
	unread string
	all    string // that has been read, with its escape codes
}

func openTerminal(t *testing.T, dir string, args ...string) *terminal {
	return attach(t, frepl(t, dir, args...))
}

func attach(t *testing.T, cmd *exec.Cmd) *terminal {
	keys, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Skipf("there is no pseudo-terminal here: %v", err)
	}
	t.Cleanup(func() { _ = keys.Close() })
	term := &terminal{t: t, cmd: cmd, keys: keys, shown: make(chan string, 1<<16)}
	go func() {
		for buffer := make([]byte, 4096); ; {
			n, err := keys.Read(buffer)
			if err != nil {
				return
			}
			term.shown <- string(buffer[:n])
		}
	}()
	return term
}

// send types keys, and waits for each text to appear in turn.
func (term *terminal) send(keys string, texts ...string) {
	term.t.Helper()
	if _, err := io.WriteString(term.keys, keys); err != nil {
		term.t.Fatal(err)
	}
	for raw := ""; len(texts) > 0; {
		if _, rest, found := strings.Cut(term.unread+ansi.Strip(raw), texts[0]); found {
			term.unread, raw, texts = rest, "", texts[1:]
			continue
		}
		select {
		case more := <-term.shown:
			raw += more
			term.all += more
		case <-time.After(30 * time.Second):
			term.t.Fatalf("after %.80q, %q is not in %q", keys, texts[0], term.unread+ansi.Strip(raw))
		}
	}
}

func TestPrompt(t *testing.T) {
	dir := t.TempDir()
	term := openTerminal(t, dir, "--tiles", "4")
	term.send("", "[1] ")
	term.send("let sum = 0\r", "[2] ")
	term.send("sum += Math.max(1200,\r", "... ")
	term.send("34)\r", "\n1200", "[3] ")
	term.send("\x1b[A\r", "\n2400", "[4] ")
	term.send("fr.logSig\t", "logSigmoid")
	term.send("\x03", "^C", "[4] ")
	term.send("\x1b[200~"+strings.Repeat("\tsum++\r", 500)+"sum\x1b[201~\r", "\n2900", "[5] ")
	term.send("console.log('spin' + 'ning'); for (;;);\r", "spinning")
	term.send("\x03", "interrupted", "[6] ")
	term.send("fr.ones([4]) + 1\r", "step", "[7] ")
	if err := term.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = term.cmd.Wait()

	term = openTerminal(t, dir, "--resume")
	term.send("", "[7] ")
	term.send("\x12max(\r", "\n4100", "[8] ")
	// Delete, Home, Delete, End, Ctrl-Left
	term.send("\x1b[3~7 + 20\x1b[1~\x1b[3~5\x1b[4~0\x1b[1;5D1\r", "\n1205", "[9] ")
	term.send(":step\r", "[paused] ")
	term.send(":undo\r", "[9] ")
	term.send("\x04")
	if err := term.cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-D: %v", err)
	}
}

func TestBlockIsEditedInPlace(t *testing.T) {
	const up, down = "\x1b[A", "\x1b[B"
	term := openTerminal(t, t.TempDir(), "--tiles", "4")
	term.send("", "[1] ")
	term.send("function f() {\rconst a = 12\rreturn a\r}\r", "[2] ")
	term.send("f() + 1000\r", "\n1012", "[3] ")
	// Two presses reach the function, and the next two move within it.
	term.send(up+up+up+up+"\x05 * 2\ra.toFixed()"+down+down+"\r", "...   a.toFixed()", "[4] ")
	term.send("f() + 2000\r", "\n2024", "[5] ")
	term.send(":edit 3\r", "const a = 12 * 2")
	term.send(up+"\x05 + 5\x1b\r", "\n2029", "[5] ")
	term.send("Math.si\t\t\t\x1b[Z(-7) * 3000\r", "\n-3000", "[6] ")
	term.send("\x1b[200~>>> [4000,\r... 1].join('+')\routput\x1b[201~\r", "\n4000+1", "[7] ")
}

func TestDumbTerminalGetsNoEscapeCodes(t *testing.T) {
	cmd := frepl(t, t.TempDir(), "--tiles", "4")
	cmd.Env = append(cmd.Env, "TERM=dumb")
	term := attach(t, cmd)
	term.send("", "[1] ")
	term.send("f(\r", "... ")
	term.send("\x03", "[1] ")
	term.send("fr.ones([1,\r2]).shape.join('x')\r", "1x2", "[2] ")
	term.send("nope\r", "not defined", "[2] ")
	term.send("\x04")
	if err := cmd.Wait(); err != nil || strings.Contains(term.all, "\x1b") {
		t.Errorf("it ends with %v, and showed %q", err, term.all)
	}
}

func TestColorCanBeForcedIntoAPipe(t *testing.T) {
	for variables, want := range map[string]bool{
		"CLICOLOR_FORCE=1": true, "CLICOLOR_FORCE=0": false, "CLICOLOR_FORCE=1 NO_COLOR=1": false,
	} {
		cmd := frepl(t, t.TempDir(), "--tiles=4", "-e", "[1]")
		cmd.Env = append(cmd.Env, strings.Fields(variables)...)
		if out, err := cmd.Output(); err != nil || strings.Contains(string(out), "\x1b[") != want {
			t.Errorf("with %s it shows %q (%v)", variables, out, err)
		}
	}
}

func TestCodeThatCannotBeStoppedEndsWithOneLine(t *testing.T) {
	dir := t.TempDir()
	term := openTerminal(t, dir, "--tiles", "4", "--max-memory", "32MB")
	term.send("", "[1] ")
	term.send("const kept = 42\r", "[2] ")
	term.send("Array(4e5).fill('x'.repeat(1e4)).join()\r", "frepl: out of memory", "--resume has the earlier cells")
	if err := term.cmd.Wait(); term.cmd.ProcessState.ExitCode() != statusFailed {
		t.Errorf("it ends with %v", err)
	}
	term = openTerminal(t, dir, "--resume")
	term.send("", "[2] ")
	term.send("kept + 1\r", "\n43", "[3] ")
	term.send("\x04")
	if err := term.cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-D: %v", err)
	}
}
