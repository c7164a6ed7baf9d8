// Package notebook is the file formats of a notebook: a script with "// %%" lines, a Jupyter notebook, and Markdown.
//
// It runs nothing and touches no disk. Whatever Parse reads, Writer writes again, in any of the formats. Each format
// carries a version, and has a frozen sample in testdata. Start at Cell, Parse and Book.Writer.
package notebook

import (
	"io"
	"path/filepath"
	"strings"

	"frepl/internal/fault"
	"frepl/jsbind/syntax"
)

// Format is the version in a script's or Markdown file's header, and in a Jupyter notebook's metadata.
const Format = 1

// Book is cells, and the flags that they ran with.
type Book struct {
	Flags []string // each as one word: "--tiles=16"
	Cells []Cell
	// Stamped says that the file has frepl's header or metadata.
	Stamped bool
	// Render turns an output into the text that a Jupyter notebook stores. If it is nil, the styles are left out.
	Render func(Output) string
}

// Parse reads a notebook in the format that path's extension names. An unknown extension is a script's.
func Parse(path, text string) (Book, error) {
	parse := parseScript
	if isJupyter(path) {
		parse = parseJupyter
	} else if isMarkdown(path) {
		parse = parseMarkdown
	}
	book, err := parse(path, text)
	for i := range book.Cells {
		cell := &book.Cells[i]
		cell.Dir = filepath.FromSlash(cell.Dir)
		if !filepath.IsAbs(cell.Dir) {
			cell.Dir = filepath.Join(filepath.Dir(path), cell.Dir)
		}
	}
	return book, err
}

// Writer picks the format that path's extension names.
func (b Book) Writer(path string) (func(io.Writer) error, error) {
	var write func(Book, io.Writer) error
	keepTypes := true
	switch {
	case isJupyter(path):
		write, keepTypes = Book.writeJupyter, b.jupyterMetadata().isTypeScript()
	case isMarkdown(path):
		write = Book.writeMarkdown
	case syntax.IsTypeScript(path):
		write = Book.writeScript
	case hasExtension(path, ".js", ".mjs", ".cjs"):
		write, keepTypes = Book.writeScript, false
	default:
		return nil, fault.New("cannot tell a notebook's format from the name %s", path).
			WithFix("end it in .js, .ts, .md or .ipynb")
	}
	var err error
	b.Cells, err = fileCells(b.Cells, path, keepTypes)
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) error { return write(b, w) }, nil
}

func isJupyter(path string) bool  { return hasExtension(path, ".ipynb") }
func isMarkdown(path string) bool { return hasExtension(path, ".md", ".markdown") }

func hasExtension(path string, extensions ...string) bool {
	for _, extension := range extensions {
		if strings.EqualFold(filepath.Ext(path), extension) {
			return true
		}
	}
	return false
}

func checkFormat(path string, format int) error {
	if format == Format {
		return nil
	}
	return fault.New("%s has format %d, but this frepl reads format %d", path, format, Format).
		WithFix("use a newer frepl")
}

// withUnixLineEnds changes no meaning: JavaScript reads the three line ends alike, even inside a template.
func withUnixLineEnds(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}
