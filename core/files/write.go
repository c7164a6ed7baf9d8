package files

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/natefinch/atomic"

	"frepl/internal/ending"
	"frepl/internal/fault"
)

// WriteWhole replaces the file at path with what content writes. If anything fails, the old file stays.
// A link stays a link, a file keeps its permissions, and a read-only file is refused. A stream is appended to.
func WriteWhole(path string, content func(io.Writer) error) error {
	var contentErr error
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 1<<16)
		contentErr = content(buffer)
		if contentErr != nil {
			return contentErr
		}
		return buffer.Flush()
	}
	var err error
	target, isStream := Target(path)
	if isStream {
		err = writeStream(path, buffered)
	} else {
		err = replace(target, buffered)
	}
	var pathErr *fs.PathError
	switch {
	case err == nil:
		return nil
	case contentErr != nil && !errors.As(contentErr, &pathErr):
		return contentErr
	case errors.Is(err, errReadOnly):
		return fault.New("cannot write %s: it is read-only", path).WithFix("use another name, or make it writable")
	case errors.Is(err, errInUse):
		return fault.New("cannot write %s: another program has it open", path).WithFix("close it there, or use another name")
	case errors.Is(err, fs.ErrNotExist):
		return fault.New("cannot write %s: the folder %s does not exist", path, filepath.Dir(path))
	}
	return fault.New("cannot write %s: %v", path, systemCause(err))
}

// writeStream appends, since the shell may have opened the stream on a log with >>.
func writeStream(path string, content func(io.Writer) error) error {
	// On Windows no name leads to the standard streams, and SameFile takes all devices and pipes for one.
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" {
		for _, standard := range []*os.File{os.Stdout, os.Stderr} {
			if own, err := standard.Stat(); err == nil && os.SameFile(info, own) {
				return content(standard) // opened again, it would have a position of its own
			}
		}
	}
	stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(content(stream), stream.Close())
}

var (
	errReadOnly = errors.New("read-only")
	errInUse    = errors.New("in use")
)

// replace writes a partial file beside the target, and then renames it.
func replace(target string, content func(io.Writer) error) error {
	old, err := os.Stat(target)
	exists := err == nil
	if exists && isReadOnly(target, old) {
		return errReadOnly
	}

	partialPath := filepath.Join(filepath.Dir(target), ".frepl-partial-"+rand.Text())
	var partial *os.File
	remove := func() {
		_ = partial.Close()        // Windows does not remove a file that is open
		_ = os.Remove(partialPath) // it is gone if it was renamed
	}
	defer ending.Defer(remove)()
	defer remove()
	err = ending.NotDuring(func() (err error) {
		partial, err = os.OpenFile(partialPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
	if err != nil {
		return err
	}
	if exists {
		_ = copyPermissions(partial, target, old) // some file systems have no permissions
	}
	if err := errors.Join(content(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if exists && hasOtherNames(target, old) {
		return ending.NotDuring(func() error { return overwrite(target, partialPath) })
	}
	return rename(partialPath, target)
}

// rename waits a little for a file that is in use. On Windows, a virus scanner or an indexer opens each new file.
func rename(from, to string) error {
	for pause := time.Millisecond; pause < time.Second; pause *= 2 {
		if err := atomic.ReplaceFile(from, to); !isInUse(err) {
			return err
		}
		time.Sleep(pause)
	}
	return errInUse
}

// isReadOnly is checked first because a rename needs only the folder's permission, and would replace a read-only file.
// The mode is looked at too, since root can open any file.
func isReadOnly(path string, info fs.FileInfo) bool {
	if info.Mode().Perm()&0o222 == 0 {
		return true
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		_ = file.Close() // nothing was written
	}
	return errors.Is(err, fs.ErrPermission)
}

// overwrite copies a finished file into one that has hard links, which a rename would cut.
func overwrite(target, finished string) error {
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	return errors.Join(CopyOf(finished)(file), file.Sync(), file.Close())
}

// CopyOf is the content of the file at path, for WriteWhole.
func CopyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		return errors.Join(err, file.Close())
	}
}

// systemCause drops the system call and the temporary file's name from an error.
func systemCause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	var renameErr *os.LinkError
	if errors.As(err, &renameErr) {
		return renameErr.Err
	}
	return err
}
