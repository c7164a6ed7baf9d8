package files

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func writeThen(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		fmt.Fprint(w, text)
		return result
	}
}

func TestFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	path, failure := scratchFile(t, "kept.txt", "old"), errors.New("stopped")
	if err := WriteWhole(path, writeThen(strings.Repeat("new", 1<<16), failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	text, _ := ReadText(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); text != "old" || len(entries) != 1 {
		t.Errorf("left %.20q among %v", text, entries)
	}
	if err := WriteWhole(filepath.Join(t.TempDir(), "absent", "x"), writeThen("", nil)); !strings.Contains(fmt.Sprint(err), "absent does not exist") {
		t.Errorf("got %v", err)
	}
}

func TestWriteKeepsLinksAndPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	path := scratchFile(t, "private.txt", "old")
	if err := errors.Join(os.Symlink(path, path+".link"),
		WriteWhole(path+".link", writeThen("\ufeffnew", nil))); err != nil {
		t.Fatal(err)
	}
	text, _ := ReadText(path)
	if info, _ := os.Stat(path); text != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("%q with mode %v", text, info.Mode())
	}
}

func TestWriteGoesThroughADanglingLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need privileges on Windows")
	}
	t.Chdir(t.TempDir())
	err := errors.Join(os.Symlink("not yet.txt", "dangling"), WriteWhole("dangling", writeThen("new", nil)))
	if err != nil {
		t.Fatal(err)
	}
	if text, err := ReadText("not yet.txt"); text != "new" {
		t.Errorf("it holds %q (%v)", text, err)
	}
}

func TestWriteKeepsHardLinks(t *testing.T) {
	path := scratchFile(t, "first", "old")
	if err := errors.Join(os.Link(path, path+".link"), WriteWhole(path+".link", writeThen("new", nil))); err != nil {
		t.Fatal(err)
	}
	if text, err := ReadText(path); text != "new" {
		t.Errorf("the other name holds %q (%v)", text, err)
	}
}

func TestWriteToTheNullDevice(t *testing.T) {
	t.Chdir(t.TempDir())
	printed, pipe, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func(own *os.File) { os.Stdout = own }(os.Stdout)
	os.Stdout = pipe
	err = errors.Join(WriteWhole(os.DevNull, writeThen("gone", nil)), pipe.Close())
	text, _ := io.ReadAll(printed)
	if entries, _ := os.ReadDir("."); err != nil || len(entries) > 0 || len(text) > 0 {
		t.Errorf("it leaves %v and prints %q (%v)", entries, text, err)
	}
}

func TestReadOnlyFileStays(t *testing.T) {
	path := scratchFile(t, "kept.txt", "old")
	if err := os.Chmod(path, 0o400); err != nil {
		t.Fatal(err)
	}
	err := WriteWhole(path, writeThen("new", nil))
	if text, _ := ReadText(path); text != "old" || !strings.Contains(fmt.Sprint(err), "read-only") {
		t.Errorf("it holds %q after %v", text, err)
	}
}
