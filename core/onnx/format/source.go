package format

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"frepl/internal/fault"
)

// Source is a model's open file, and those that hold its external data. Its methods throw.
type Source struct {
	// ConstantsOnly says that no weight will be read. The weights' files are then read as they are now, even in a
	// replay, because finding a file's version takes all its bytes.
	ConstantsOnly bool

	path     string
	locate   func(path string) string
	file     *io.SectionReader
	external map[string]*io.SectionReader
	opened   []*os.File
	buffer   *bufio.Reader
}

// ExportAdvice is the line of Python that makes a file that we can read.
const ExportAdvice = `export it from Python: torch.onnx.export(model.eval(), (example_input,), "model.onnx")`

// IsPyTorchFile reports whether a name is that of one of PyTorch's own formats.
func IsPyTorchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".pt" || extension == ".pth" || extension == ".pt2"
}

// NotExported is the error for one of PyTorch's own files.
func NotExported() *fault.Error {
	return fault.New("it is in PyTorch's own format, which only Python can read").WithFix(ExportAdvice)
}

// Open opens a model's file. Close it when the data has been read.
// Locate gives the path to read in place of a file's own, which a replay needs if the file has changed since.
func Open(path string, locate func(path string) string) *Source {
	if IsPyTorchFile(path) {
		NotExported().Throw()
	}
	s := &Source{path: path, locate: locate, external: map[string]*io.SectionReader{}}
	file, err := s.openRegular(locate(path), os.Stat, os.Open)
	if err != nil {
		fault.New("it cannot be read: %v", err).Throw()
	}
	s.file = file
	return s
}

// openRegular looks before it opens, which would wait for ever on a pipe.
func (s *Source) openRegular(
	name string, stat func(string) (fs.FileInfo, error), open func(string) (*os.File, error),
) (*io.SectionReader, error) {
	info, err := stat(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	file, err := open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	s.opened = append(s.opened, file)
	return io.NewSectionReader(file, 0, info.Size()), nil
}

// Close closes all the files.
func (s *Source) Close() {
	for _, file := range s.opened {
		_ = file.Close() // they were only read
	}
}

// Read decodes the model's structure, with its functions written out.
func (s *Source) Read() *Model {
	start := make([]byte, 32)
	n, _ := s.file.ReadAt(start, 0)
	switch text := string(start[:n]); {
	case n == 0:
		fault.New("the file is empty").Throw()
	case strings.HasPrefix(text, "version https://git-lfs"):
		fault.New("it is a Git LFS pointer, not the model").WithFix("run `git lfs pull`").Throw()
	case strings.HasPrefix(text, "PK\x03\x04"):
		fault.New("it is a zip archive, as torch.save writes, and not an ONNX model").WithFix(ExportAdvice).Throw()
	}
	model := Decode(s.file, s.file.Size())
	model.Inline()
	return model
}

// requireLocal stops a model from naming any other file on the machine as its weights.
func requireLocal(t *Tensor) {
	if !filepath.IsLocal(filepath.FromSlash(t.External)) {
		fault.New("the data of %q is said to be in %q, but external data must lie in the model's folder",
			t.Name, t.External).Throw()
	}
}

// fileOf finds the file that holds a tensor's data, and checks that it holds all of it.
func (s *Source) fileOf(t *Tensor) (*io.SectionReader, *fault.Error) {
	if t.Lost != nil {
		return nil, t.Lost
	}
	if t.External == "" {
		return s.file, nil
	}
	shown := filepath.Join(filepath.Dir(s.path), t.External)
	file := s.external[t.External]
	if file == nil {
		var err error
		file, err = s.openExternal(filepath.FromSlash(t.External))
		if err != nil {
			return nil, fault.New("its weights are in %s, which cannot be read: %v", shown, err).
				WithFix("put that file itself in the model's folder; or use --no-run, which needs no weights")
		}
		s.external[t.External] = file
	}
	if end := t.pieces[0].offset + t.pieces[0].length; end > file.Size() {
		return nil, fault.New("its weights' file %s is too short: it has %d bytes, and %q ends at byte %d",
			shown, file.Size(), t.Name, end).WithFix("copy, download or export it again")
	}
	return file, nil
}

// openExternal does not follow a link out of the model's folder.
func (s *Source) openExternal(name string) (*io.SectionReader, error) {
	folder, err := os.OpenRoot(filepath.Dir(s.path))
	if err != nil {
		return nil, err
	}
	defer func() { _ = folder.Close() }()
	file, err := s.openRegular(name, folder.Stat, folder.Open)
	if path := filepath.Join(filepath.Dir(s.path), name); err == nil && !s.ConstantsOnly {
		if earlier := s.locate(path); earlier != path {
			return s.openRegular(earlier, os.Stat, os.Open)
		}
	}
	return file, err
}

// Missing says why a tensor's data cannot be read, or is nil if it can.
func (s *Source) Missing(t *Tensor) *fault.Error {
	_, err := s.fileOf(t)
	return err
}

// Raw gives a tensor's little-endian elements, or nil if the file does not hold them in that form.
func (s *Source) Raw(t *Tensor) io.Reader {
	if len(t.pieces) != 1 || t.pieces[0].varints {
		return nil
	}
	return s.section(t, t.pieces[0])
}

func (s *Source) section(t *Tensor, p piece) io.Reader {
	file, err := s.fileOf(t)
	if err != nil {
		err.Throw()
	}
	return io.NewSectionReader(file, p.offset, p.length)
}

// Each passes the bits of each element to store, in row-major order. Type.Float and Type.Int give their meaning.
func (s *Source) Each(t *Tensor, store func(index int, bits uint64)) {
	if s.buffer == nil {
		s.buffer = bufio.NewReaderSize(nil, windowBytes)
	}
	index, count, size := 0, t.Len(), t.Type.Size()
	put := func(bits uint64) {
		if index == count {
			t.wrongLength().Throw()
		}
		store(index, bits)
		index++
	}
	for _, p := range t.pieces {
		s.buffer.Reset(s.section(t, p))
		if p.varints {
			readVarints(s.buffer, put)
		} else {
			readWords(s.buffer, size, put)
		}
	}
	if index < count {
		t.wrongLength().Throw()
	}
}

func readVarints(r *bufio.Reader, put func(bits uint64)) {
	for {
		bits, err := binary.ReadUvarint(r)
		if errors.Is(err, io.EOF) {
			return
		}
		fault.Check(err)
		put(bits)
	}
}

func readWords(r *bufio.Reader, size int, put func(bits uint64)) {
	for {
		chunk, err := r.Peek(r.Size())
		for at := 0; at+size <= len(chunk); at += size {
			var bits uint64
			for i, b := range chunk[at : at+size] {
				bits |= uint64(b) << (8 * i)
			}
			put(bits)
		}
		if errors.Is(err, io.EOF) {
			return
		}
		fault.Check(err)
		_, _ = r.Discard(len(chunk)) // they are in the buffer
	}
}
