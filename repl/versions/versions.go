// Package versions lets a replay see a file as a cell first saw it.
//
// A session may load a checkpoint, train, and save it under the same name. A replay that read the file as it is now
// would train twice. So a Store notes the version of each file that a cell reads, and copies that version aside before
// the session replaces it. A file that someone else has changed is read as it is now.
//
// Start at Store.Locate and Store.Write.
package versions

import (
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"frepl/core/files"
	"frepl/internal/ending"
)

// absent is the version of a file that does not exist. A cell may have tried to read it, and gone on without it.
const absent = "absent"

// Store is one session's old versions of files. Paths in its maps are files.Target's.
type Store struct {
	// Folders hold the copies, each as VERSION/NAME, and new ones go in the first. Without any that can be written, a
	// temporary folder does.
	Folders []string
	// Wrote is the version that the session last wrote of each file that has been read.
	Wrote map[string]string

	unkept       map[string]map[string]bool // for each file that has been read, the versions that have no copy yet
	temporary    string
	cancelRemove func()
}

// NewStore makes a store that knows no file.
func NewStore() *Store {
	return &Store{Wrote: map[string]string{}, unkept: map[string]map[string]bool{}}
}

// Close removes the temporary folder.
func (s *Store) Close() {
	if s.temporary != "" {
		_ = os.RemoveAll(s.temporary) // the system clears what stays
		s.cancelRemove()
		s.temporary = ""
	}
}

// NoteRead says that a replay may ask for this version of a file.
func (s *Store) NoteRead(target, version string) {
	if s.unkept[target] == nil {
		s.unkept[target] = map[string]bool{}
	}
	if version != absent {
		s.unkept[target][version] = true
	}
}

// Locate finds a version of a file, and gives the path of its copy. If wanted is empty or cannot be had, or is what the
// file holds now, it gives no copy. found is the version that the caller will read.
func (s *Store) Locate(target, name, wanted string) (copyPath, found string) {
	found = versionOf(target)
	s.NoteRead(target, found)
	if wanted == "" || wanted == found || s.Wrote[target] != found {
		return "", found
	}
	if wanted == absent {
		return filepath.Join(filepath.Dir(target), ".frepl-not-written-yet", name), absent
	}
	for _, folder := range append([]string{s.temporary}, s.Folders...) {
		if kept := copyIn(folder, wanted); kept != "" {
			return withExtension(kept, name), wanted
		}
	}
	return "", found
}

// copyIn is the path of a version's copy, or empty.
func copyIn(folder, version string) string {
	if folder == "" {
		return ""
	}
	copies, _ := os.ReadDir(filepath.Join(folder, filepath.Base(version)))
	if len(copies) == 0 {
		return ""
	}
	return filepath.Join(folder, version, copies[0].Name())
}

// withExtension gives a copy the extension that chooses its reader. It was kept under that of another path if the cell
// read it through a link, or if two files held the same.
func withExtension(kept, name string) string {
	if filepath.Ext(kept) == filepath.Ext(name) {
		return kept
	}
	renamed := filepath.Join(filepath.Dir(kept), name)
	if _, err := os.Stat(renamed); err != nil && files.WriteWhole(renamed, files.CopyOf(kept)) != nil {
		return kept
	}
	return renamed
}

// Write is files.WriteWhole, but first keeps what a replay may need. It reports whether Wrote has changed.
func (s *Store) Write(path string, content func(io.Writer) error) (noted bool, err error) {
	target, isStream := files.Target(path)
	unkept := s.unkept[target]
	if isStream || unkept == nil {
		return false, files.WriteWhole(path, content)
	}
	if len(unkept) > 0 {
		if old := versionOf(target); unkept[old] && s.keep(target, old) {
			delete(unkept, old)
		}
	}
	written := newFingerprint()
	err = files.WriteWhole(path, func(w io.Writer) error { return content(io.MultiWriter(w, written)) })
	if err == nil {
		s.Wrote[target] = written.String()
	}
	return err == nil, err
}

// keep reports whether there is now a copy. The user's write goes ahead without one, and a replay then warns.
func (s *Store) keep(target, version string) bool {
	keepIn := func(folder string) bool {
		if copyIn(folder, version) != "" {
			return true
		}
		dir := filepath.Join(folder, version)
		return os.MkdirAll(dir, 0o700) == nil &&
			files.WriteWhole(filepath.Join(dir, filepath.Base(target)), files.CopyOf(target)) == nil
	}
	if len(s.Folders) > 0 && keepIn(s.Folders[0]) {
		return true
	}
	if s.temporary == "" {
		folder, err := os.MkdirTemp("", "frepl-versions-")
		if err != nil {
			return false
		}
		s.temporary, s.cancelRemove = folder, ending.Defer(func() { _ = os.RemoveAll(folder) })
	}
	return keepIn(s.temporary)
}

// versionOf names a file's content. Its time would not do: two writes can fall in one tick of the clock.
func versionOf(target string) string {
	content := newFingerprint()
	if err := files.CopyOf(target)(content); errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	return content.String()
}

// fingerprint is a size and two checksums. Processors compute these faster than a disk delivers the bytes.
type fingerprint struct {
	size             int
	ieee, castagnoli hash.Hash32
}

func newFingerprint() *fingerprint {
	return &fingerprint{ieee: crc32.NewIEEE(), castagnoli: crc32.New(crc32.MakeTable(crc32.Castagnoli))}
}

func (f *fingerprint) Write(p []byte) (int, error) {
	f.size += len(p)
	return io.MultiWriter(f.ieee, f.castagnoli).Write(p)
}

func (f *fingerprint) String() string {
	return fmt.Sprintf("%d-%08x%08x", f.size, f.ieee.Sum32(), f.castagnoli.Sum32())
}
