package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"frepl/internal/fault"
)

// journalsKept is for each working directory, and for each of three groups: sessions at a terminal, piped ones, and
// those that a resumed session has replaced. So scripts that pipe cells cannot push a person's work out.
const journalsKept = 10

// Entry is one journal of the working directory.
type Entry struct {
	Number   int // stays with a session while it is kept
	Path     string
	Modified time.Time
	Piped    bool
	Current  bool // it is the running session's

	header   header
	size     int64
	replaced bool
}

// identity changes if the session goes on, as one that is still open in another terminal may.
func (e Entry) identity() string { return fmt.Sprintf("%s:%d", filepath.Base(e.Path), e.size) }

// List is the sessions of the working directory, the latest first.
func (j *Journal) List() []Entry {
	return slices.DeleteFunc(j.all(), func(e Entry) bool { return e.replaced })
}

// Find is the session with a number. For 0 it is the latest that was typed at a terminal, or else the latest.
func (j *Journal) Find(number int) (Entry, error) {
	entries := j.List()
	if len(entries) == 0 {
		return Entry{}, fault.New("there is no session to resume in this folder").
			WithFix("start one with frepl, or go to the folder where it ran")
	}
	if number == 0 {
		typed := slices.IndexFunc(entries, func(e Entry) bool { return !e.Piped })
		return entries[max(typed, 0)], nil
	}
	for _, entry := range entries {
		if entry.Number == number {
			return entry, nil
		}
	}
	return Entry{}, fault.New("there is no session %d in this folder", number).WithFix(":sessions lists them")
}

// all is every journal of the working directory, the latest first.
func (j *Journal) all() []Entry {
	found, _ := os.ReadDir(j.dir) // no folder, no journals
	var entries []Entry
	continued := map[string]bool{}
	for _, file := range found {
		if info, err := file.Info(); err == nil && filepath.Ext(file.Name()) == extension {
			entry := Entry{Path: filepath.Join(j.dir, file.Name()), Modified: info.ModTime(), size: info.Size()}
			entry.header = readHeader(entry.Path)
			entry.Piped, entry.Current = entry.header.Piped, entry.Path == j.path
			continued[entry.header.Continues] = true
			entries = append(entries, entry)
		}
	}
	for i := range entries {
		entries[i].replaced = continued[entries[i].identity()]
	}
	number(entries)
	slices.Reverse(entries) // so that of two with one time, the later to start comes first
	slices.SortStableFunc(entries, func(a, b Entry) int { return b.Modified.Compare(a.Modified) })
	return entries
}

// readHeader leaves it to Read to report a journal that is damaged.
func readHeader(path string) (h header) {
	if file, err := os.Open(path); err == nil {
		_ = json.NewDecoder(file).Decode(&h)
		_ = file.Close() // it was only read
	}
	return h
}

// number gives each entry its own number. One that has none, or one that is taken, gets the lowest that is free.
func number(entries []Entry) {
	taken := map[int]bool{0: true}
	for i, entry := range entries {
		if entry.replaced || !taken[entry.header.Number] {
			entries[i].Number = entry.header.Number
			taken[entry.header.Number] = taken[entry.header.Number] || !entry.replaced
		}
	}
	free := 0
	for i, entry := range entries {
		if entry.Number == 0 && !entry.replaced {
			for taken[free] {
				free++
			}
			entries[i].Number, taken[free] = free, true
		}
	}
}

// nextNumber is that of the session which this one continues, or else a new one.
func (j *Journal) nextNumber() int {
	highest := 0
	for _, entry := range j.List() {
		if entry.identity() == j.header.Continues {
			return entry.Number
		}
		highest = max(highest, entry.Number)
	}
	return highest + 1
}

func (j *Journal) removeOld() {
	type group struct{ piped, replaced bool }
	counts := map[group]int{}
	for _, entry := range j.all() {
		in := group{piped: entry.Piped && !entry.replaced, replaced: entry.replaced}
		counts[in]++
		if counts[in] > journalsKept && !entry.Current {
			_ = os.Remove(entry.Path) // one that stays does no harm
			_ = os.RemoveAll(keptFiles(entry.Path))
		}
	}
	// A session whose first cell never ends keeps files, but writes no journal.
	const abandonedAfter = 7 * 24 * time.Hour
	found, _ := os.ReadDir(j.dir)
	for _, folder := range found {
		path := filepath.Join(j.dir, folder.Name())
		_, missing := os.Stat(strings.TrimSuffix(path, keptExtension) + extension)
		if info, err := folder.Info(); err == nil && info.IsDir() && missing != nil &&
			time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(path)
		}
	}
}
