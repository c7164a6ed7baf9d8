package files

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"frepl/internal/fault"
)

// WriteWhole replaces the file at path with what content writes. If anything fails, the old file stays.
// A symbolic link is followed, and an existing file keeps its permissions.
func WriteWhole(path string, content func(io.Writer) error) error {
	var contentErr error
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriterSize(w, 1<<16)
		if contentErr = content(buffer); contentErr != nil {
			return contentErr
		}
		return buffer.Flush()
	}
	err := writeTo(path, buffered)
	var pathErr *fs.PathError
	switch {
	case err == nil:
		return nil
	case contentErr != nil && !errors.As(contentErr, &pathErr):
		return contentErr
	case errors.Is(err, fs.ErrNotExist):
		return fault.New("cannot write %s: the folder %s does not exist", path, filepath.Dir(path))
	}
	return fault.New("cannot write %s: %v", path, systemCause(err))
}

func writeTo(path string, content func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A device or a pipe, such as /dev/stdout, must not be replaced.
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(content(stream), stream.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return replace(path, content)
}

// systemCause drops the system call and the temporary file's name from an error.
func systemCause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
