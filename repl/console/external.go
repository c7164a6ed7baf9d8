package console

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/google/shlex"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/repl/syntax"
)

// Editor opens text in $VISUAL or $EDITOR. It is nil if neither is set.
func (c *Console) Editor() func(text string) (string, error) {
	setting := strings.TrimSpace(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	if setting == "" {
		return nil
	}
	return func(text string) (string, error) {
		words, err := editorCommand(setting, runtime.GOOS)
		if err != nil || len(words) == 0 {
			return "", fault.New("the editor (%s) is not a command", setting).WithFix("check the quotes in VISUAL or EDITOR")
		}
		file, err := os.CreateTemp("", "frepl-cell-*.js")
		if err != nil {
			return "", err
		}
		defer func() { _ = os.Remove(file.Name()) }()
		_, err = file.WriteString(text)
		if err := errors.Join(err, file.Close()); err != nil {
			return "", err
		}
		editor := exec.Command(words[0], append(words[1:], file.Name())...)
		editor.Stdout, editor.Stderr = screenFile(), os.Stderr
		if c.Interactive() { // piped input is cells, not the editor's
			editor.Stdin = os.Stdin
		}
		if err := editor.Run(); err != nil {
			return "", fault.New("the editor (%s) failed, so nothing was changed: %v", setting, err)
		}
		return files.ReadText(file.Name())
	}
}

// editorCommand is the program and the arguments that a setting names. A program's path alone needs no quotes.
func editorCommand(setting, system string) ([]string, error) {
	if _, err := exec.LookPath(setting); err == nil {
		return []string{setting}, nil
	}
	if system == "windows" {
		return syntax.PathWords(setting)
	}
	return shlex.Split(setting)
}
