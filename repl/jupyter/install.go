package jupyter

import (
	"cmp"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"

	"frepl/core/files"
	"frepl/internal/fault"
)

// Install writes a kernelspec that starts command with a connection file as its last argument, and returns
// its folder. That is under prefix, as for a conda environment, or else in the user's Jupyter data folder.
func Install(name, prefix string, command []string) (string, error) {
	if !regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`).MatchString(name) {
		return "", fault.New("a kernel's name has only small letters, digits, dots, dashes and underscores, unlike %q", name)
	}
	dataDir, err := filepath.Join(prefix, "share", "jupyter"), error(nil)
	if prefix == "" {
		if dataDir, err = userDataDir(); err != nil {
			return "", err
		}
	}
	dir := filepath.Join(dataDir, "kernels", name)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	return dir, files.WriteWhole(filepath.Join(dir, "kernel.json"), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(object{
			"argv": append(command, "{connection_file}"), "display_name": name, "language": "javascript",
			"interrupt_mode": "message", // Windows has no SIGINT to send
		})
	})
}

// userDataDir is what `jupyter --data-dir` prints.
func userDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), nil
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), err
}
