// Package notebook stores cells: as a script with "// %%" lines, as a Jupyter notebook, as a page,
// and in the journal that --resume reads.
//
// It runs nothing. Each format that is read back carries a version, and has a frozen sample in testdata.
// Start at Book, with Read and Book.Writer, and at Journal.
package notebook

import (
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"frepl/core"
	"frepl/core/files"
	"frepl/internal/fault"
	"frepl/jsbind"
	"frepl/viz/text"
)

// Format is the version of the script's header, the Jupyter notebook's metadata and the journal.
const Format = 1

// Book is cells, and the flags that they ran with.
type Book struct {
	Flags []string // each as one word: "--tiles=16"
	Cells []Cell
	Color bool `json:"-"` // the outputs were drawn for a screen with colour
}

// Cell is one piece of code. Its JSON form is part of the journal.
type Cell struct {
	Text string `json:"text"`
	// File and Line place a cell that came from a script. Dir is where its imports start, if not the working directory.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	Dir  string `json:"dir,omitempty"`
	// Script marks a whole file, which shows no value and holds no commands.
	Script bool `json:"script,omitempty"`
	// TypeScript marks an edited cell of a TypeScript file, which no longer has that File.
	TypeScript bool `json:"typescript,omitempty"`
	// Interrupted marks a cell that was stopped part way. A replay runs it as far as Stop, and without one not at all.
	Interrupted bool  `json:"interrupted,omitempty"`
	Stop        *Stop `json:"stop,omitempty"`

	Output text.Page `json:"-"` // what it showed
	Views  []View    `json:"-"` // the commands that followed it
}

// IsTypeScript reports whether the cell may hold types.
func (c Cell) IsTypeScript() bool { return c.TypeScript || jsbind.IsTypeScript(c.File) }

// Stop is where a cell was interrupted.
type Stop struct {
	core.Moment
	// Rough says that the cell went on from there in plain JavaScript, which has no moments to count.
	Rough bool `json:"rough,omitempty"`
}

// View is a command and its picture.
type View struct {
	Command string
	Output  text.Page
}

// Read reads a Jupyter notebook if path ends in .ipynb, and otherwise a script.
func Read(path string) (Book, error) {
	text, err := files.ReadText(path)
	if err != nil {
		return Book{}, err
	}
	parse := parseScript
	if isJupyter(path) {
		parse = parseJupyter
	}
	book, err := parse(path, text)
	for i, cell := range book.Cells {
		if book.Cells[i].Dir = filepath.FromSlash(cell.Dir); !filepath.IsAbs(cell.Dir) {
			book.Cells[i].Dir = filepath.Join(filepath.Dir(path), cell.Dir)
		}
	}
	return book, err
}

// Writer picks the format that path's extension names.
func (b Book) Writer(path string) (func(io.Writer) error, error) {
	if !isJupyter(path) && !jsbind.IsTypeScript(path) && !strings.EqualFold(filepath.Ext(path), ".js") {
		return nil, fault.New("cannot tell a notebook's format from the name %s", path).WithFix("end it in .js, .ts or .ipynb")
	}
	b.Cells = slices.Clone(b.Cells)
	for i := range b.Cells {
		if err := b.Cells[i].moveTo(path); err != nil {
			return nil, err
		}
	}
	if isJupyter(path) {
		return b.writeJupyter, nil
	}
	return b.writeScript, nil
}

var usesItsFolder = regexp.MustCompile(`\b(import|require|__dirname)\b`)

// moveTo makes the cell mean the same in the file at path. Its Dir becomes the way from there, or empty if it needs none.
func (c *Cell) moveTo(path string) (err error) {
	if c.IsTypeScript() && !jsbind.IsTypeScript(path) {
		if c.Text, err = jsbind.WithoutTypes(c.Text); err != nil {
			return err
		}
	}
	from, fromErr := filepath.Abs(filepath.Dir(path))
	to, toErr := filepath.Abs(c.Dir)
	if c.Dir = ""; from != to && usesItsFolder.MatchString(c.Text) {
		if way, err := filepath.Rel(from, to); err == nil { // there is none to another drive
			to = way
		}
		c.Dir = filepath.ToSlash(to)
	}
	return errors.Join(fromErr, toErr)
}

func isJupyter(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ipynb") }

func checkFormat(path string, format int) error {
	if format == Format {
		return nil
	}
	return fault.New("%s has format %d, but this frepl reads format %d", path, format, Format).WithFix("use a newer frepl")
}

// runnable is the cell's code as it is saved. An interrupted cell might never end, so it becomes a comment.
func (c Cell) runnable() string {
	if c.Interrupted {
		return "// This cell was interrupted.\n// " + strings.ReplaceAll(c.Text, "\n", "\n// ")
	}
	return c.Text
}
