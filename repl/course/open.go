package course

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/tutorials"
)

// BuiltIn is the course that comes with frepl. Its tests keep it free of errors.
var BuiltIn = sync.OnceValue(func() *Course {
	names, _ := fs.Glob(tutorials.Files, "*.md")
	builtIn, err := read("", names, func(name string) (string, error) {
		text, err := tutorials.Files.ReadFile(name)
		return string(text), err
	})
	fault.Check(err)
	return builtIn
})

// Open reads a lesson, or a folder of them. A folder's README.md is no lesson, but gives the course its title.
func Open(path string) (*Course, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return read(path, []string{path}, files.ReadText)
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if IsLessonFile(entry.Name()) && !entry.IsDir() && entry.Name()[0] != '.' {
			names = append(names, filepath.Join(path, entry.Name()))
		}
	}
	return read(path, names, files.ReadText)
}

// IsLessonFile reports whether a name is that of a Markdown file.
func IsLessonFile(name string) bool {
	return slices.Contains([]string{".md", ".markdown"}, strings.ToLower(filepath.Ext(name)))
}

func read(path string, names []string, readText func(string) (string, error)) (*Course, error) {
	c := &Course{Path: path}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	for _, name := range names {
		source, err := readText(name)
		if err != nil {
			return nil, err
		}
		source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(source)
		if name != path && strings.EqualFold(filepath.Base(name), "README.md") {
			c.Title, c.Introduction = parseIndex(source)
			continue
		}
		lesson := &Lesson{Course: c, Number: len(c.Lessons) + 1, Name: nameOf(name), File: name, Source: source}
		if err := cmp.Or(lesson.parse(), c.add(lesson)); err != nil {
			return nil, err
		}
	}
	if c.Lessons == nil {
		return nil, fault.New("%s holds no lesson", path).WithFix("frepl tutorial new FILE.md writes one to start from")
	}
	c.Title = cmp.Or(c.Title, c.Lessons[0].Title)
	return c, nil
}

// add refuses a name that is taken, since progress and answers are kept by name.
func (c *Course) add(lesson *Lesson) error {
	for _, earlier := range c.Lessons {
		if earlier.Name == lesson.Name {
			return lesson.ErrorAt(1, "this lesson and %s are both named %s", earlier.File, lesson.Name)
		}
	}
	c.Lessons = append(c.Lessons, lesson)
	first := map[string]Place{}
	for _, at := range c.Puzzles() {
		puzzle := at.Page().Puzzle
		if earlier, taken := first[puzzle.Name]; taken {
			return at.Lesson.ErrorAt(puzzle.Line, "there is already a puzzle named %s", puzzle.Name).
				WithNote("it is at %s:%d", earlier.Lesson.File, earlier.Page().Puzzle.Line)
		}
		first[puzzle.Name] = at
	}
	return nil
}

// numberOf is the number that a file's name starts with, so that 10-b.md comes after 9-a.md.
func numberOf(path string) int {
	name := filepath.Base(path)
	number, _ := strconv.Atoi(strings.TrimSuffix(name, strings.TrimLeftFunc(name, unicode.IsDigit)))
	return number
}

// nameOf is "layouts" for 02-layouts.md.
func nameOf(path string) string {
	name := strings.ToLower(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	return cmp.Or(strings.TrimLeft(name, "0123456789-_. "), name)
}
