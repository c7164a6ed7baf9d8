package main

import (
	"bufio"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

const asFrepl = "FREPL_TEST_RUN_MAIN"

// TestMain lets the test binary stand in for frepl, so that the tests see real streams, signals and statuses.
func TestMain(m *testing.M) {
	if os.Getenv(asFrepl) != "" {
		main()
	}
	letChildrenSeeHangups()
	os.Exit(m.Run())
}

// letChildrenSeeHangups undoes nohup, under which frepl would rightly ignore SIGHUP and a test of it would never end.
// A child inherits a signal that is ignored, but not one that is handled.
func letChildrenSeeHangups() {
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
}

func frepl(t testing.TB, dir string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), asFrepl+"=1", "XDG_STATE_HOME="+filepath.Join(dir, "state"), "TERM=xterm", "NO_COLOR=", "VISUAL=", "EDITOR=")
	return cmd
}

func TestModesAndStatuses(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"args.js":  "const kept = 20; console.log(fr.args.join('|')); 5",
		"latin.js": "\nfr.io.readText(fr.args[0]) // caf\xe9",
		"bad.js":   "console.log('before')\nnope()\nconsole.log('after')",
		"cells.js": "// %%\nconst a = 1\n// %%\nconst a = 2\na\n// %%\n\nnope\n// %%\n3",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// They run in order: --resume finds the session before it. out and err are patterns.
	for _, c := range []struct {
		args, stdin string
		status      int
		out, err    string
	}{
		{"--resume", "", 1, `^$`, `no session`},
		{"-e 1+2", "", 0, `^3\n$`, `^$`},
		{"-e nope", "", 1, `^$`, `nope`},
		{"--tiles 4 args.js version --tiles", "", 0, `^version\|--tiles\n$`, `^$`},
		{"run --tiles 4 args.js a", "", 0, `^a\n$`, `^$`},
		{"bad.js", "", 1, `^before\n$`, `bad\.js:2:\d+`},
		{"cells.js", "", 1, `^2\n$`, `cells\.js:8:1`},
		{"latin.js", "", 1, `^$`, `latin\.js: line 2: .*caf" is not UTF-8`},
		{"-e require('./latin.js')", "", 1, `^$`, `latin\.js: line 2: .*caf" is not UTF-8`},
		{"-e fr.io.readText('latin.js')", "", 1, `^$`, `latin\.js: line 2: .*caf" is not UTF-8`},
		{"-e fr.connect('X',[1]);fr.input('x',{shape:[]});", "", 1, ``, `"X" was fed or connected`},
		{"-e fr.feed('x',1);fr.forN(2,()=>{fr.input('x',{shape:[]})});", "", 0, ``, `main did not finish.*"x"`},
		{"", ":help fidelity\n", 0, `(?s)estimates.*order of placement.*Static sparsity`, `^$`},
		{"--ipus 3 -e fr.replicaIndex()", "", 0, `replica 0; 2 others differ`, `^$`},
		{"absent.js", "", 1, `^$`, `absent\.js`},
		{"", "nope\n6 * 7\n", 1, `^42\n$`, `\[1\]:1:1`},
		{"-i bad.js", "1\n", 1, `^before\n1\n$`, `nope`},
		{"--tiles 5 -i args.js a", "kept + 22\n:quit\n1\n", 0, `^a\n42\n$`, `^$`},
		{"--resume", "_ + fr.target.tiles\n", 0, `^47\n$`, `^$`},
		{"--timeout 50ms -e for(;;);", "", 1, `^$`, `timed out after 50ms`},
		{"--tiles 2 --profile p.json -e 1", "", 0, `^1\n$`, `^$`},
		{"-e require('./p.json').memory.peak.length", "", 0, `^2\n$`, `^$`},
		{"--profile absent/p.json -e 1", "", 1, ``, `absent`},
		{"--color always -e :mem", "", 0, "\x1b\\[", `^$`},
		{"--target mk9 -e 1", "", 2, `^$`, `(?s)mk9.*mk2`},
		{"--seed -1 -e 1", "", 2, `^$`, `--seed.*0 or more`},
		{"--tiles 0 -e 1", "", 2, `^$`, `--tiles.*1 or more`},
		{"--tile 4", "", 2, `^$`, `did you mean --tiles`},
		{"--max-memory lots", "", 2, `^$`, `512MB`},
		{"--color red", "", 2, `^$`, `auto, always or never`},
		{"--resume args.js", "", 2, `^$`, `no FILE`},
		{"run", "", 2, `^$`, `needs a FILE`},
		{"versio", "", 2, `^$`, `frepl version`},
		{"tutorial", "", 0, `(?s)Make it fit.*Start with .frepl tutorial 1`, `^$`},
		{"tutorial tensors", ":t next\na.sum().item() * 2\n", 0, `(?s)page 1 of.*page 2 of.*\n42\n$`, `^$`},
		{"tutorial 1", "", 0, `^── Lesson 1.*page 2 of`, `^$`},
		{"tutorial 1.8", ":t check\n", 1, `Puzzle`, `^Not yet`},
		{"tutorial 99", "", 2, `^$`, `no lesson 99`},
		{"tutorial memroy", "", 2, `^$`, `did you mean memory`},
		{"version", "", 0, `^frepl .*commit`, `^$`},
		{"types", "", 0, `(?s)declare.*matMul`, `^$`},
		{"completion bash", "", 0, `frepl`, `^$`},
		{"completion", "", 2, `^$`, `needs a shell`},
		{"completion tcsh", "", 2, `^$`, `tcsh`},
	} {
		var out, errOut strings.Builder
		cmd := frepl(t, dir, strings.Fields(c.args)...)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &out, &errOut
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != c.status || !regexp.MustCompile(c.out).MatchString(out.String()) || !regexp.MustCompile(c.err).MatchString(errOut.String()) {
			t.Errorf("frepl %s: %v\nstdout: %.300q\nstderr: %.300q\nwant %d, /%s/ and /%s/", c.args, err, &out, &errOut, c.status, c.out, c.err)
		}
	}
}

func TestCtrlCEndsBatchWith130(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send Ctrl-C to one process")
	}
	// The first is stopped in a cell, and the second while it waits for one.
	for _, args := range [][]string{{"-e", "console.log('now'); for (;;);"}, {}} {
		cmd := frepl(t, t.TempDir(), args...)
		in, _ := cmd.StdinPipe()
		out, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = in.Write([]byte(":cells\n"))
		if _, err := bufio.NewReader(out).ReadString('\n'); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("frepl %q: %v", args, err)
		}
	}
}

func TestAFailedWriteToStdoutIsAFailure(t *testing.T) {
	readOnly, err := os.Open(os.DevNull)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = readOnly.Close() }()
	for _, args := range []string{
		"-e console.log(1)", "-e :mem", "version", "--version", "--help", "types", "completion bash", "tutorial",
	} {
		var errOut strings.Builder
		cmd := frepl(t, t.TempDir(), strings.Fields(args)...)
		cmd.Stdout, cmd.Stderr = readOnly, &errOut
		err := cmd.Run()
		if cmd.ProcessState.ExitCode() != statusFailed || !strings.Contains(errOut.String(), "output was lost") {
			t.Errorf("frepl %s: %v, and on stderr %q", args, err, &errOut)
		}
	}
}
