//go:build unix

package main

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestSignalDuringASaveLeavesNoPartialFile(t *testing.T) {
	for _, fatal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		dir := t.TempDir()
		cmd := frepl(t, dir, "--tiles=4", "-e",
			`const text = "x".repeat(1 << 24); for (;;) fr.io.writeText("a.txt", text)`)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		for !strings.Contains(listing(dir), "partial") {
		}
		_ = cmd.Process.Signal(fatal)
		_ = cmd.Wait() // its status is checked below
		if left := listing(dir); strings.Contains(left, "partial") || cmd.ProcessState.ExitCode() != 128+int(fatal) {
			t.Errorf("%v ends it with %v, and leaves:\n%s", fatal, cmd.ProcessState, left)
		}
	}
}

func TestWritingAStreamAddsToTheLogBehindIt(t *testing.T) {
	for _, mode := range []int{os.O_APPEND, 0} {
		path := filepath.Join(t.TempDir(), "log")
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = log.WriteString("0\n")
		cmd := frepl(t, t.TempDir(), "--tiles=4", "-e",
			`console.log(1); fr.io.writeText("/dev/stdout", "2\n"); console.log(3); `+
				`fr.io.writeText("/dev/fd/3", "4\n")`)
		cmd.Stdout, cmd.ExtraFiles = log, []*os.File{log}
		err = cmd.Run()
		_ = log.Close()
		if text, _ := os.ReadFile(path); string(text) != "0\n1\n2\n3\n4\n" {
			t.Errorf("the log holds %q (%v)", text, err)
		}
	}
}
