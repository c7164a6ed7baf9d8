package notebook

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"

	"frepl/jsbind/syntax"
)

// fileCells turns a session's cells into those of the file at path, which are Code, Markdown, Raw or Properties.
func fileCells(cells []Cell, path string, keepTypes bool) (saved []Cell, err error) {
	var previous Kind
	hasCode := false // the last of saved does
	for _, cell := range withoutLoaded(cells) {
		if cell.Kind == View {
			continue
		}
		if cell.Interrupted { // it might never end
			cell = cell.AsComment("This cell was interrupted.")
		}
		if cell.Kind == Code && cell.IsTypeScript() && !keepTypes {
			cell.Text, err = syntax.WithoutTypes(cell.Text)
			if err != nil {
				return nil, err
			}
		}
		if err := cell.moveTo(path); err != nil {
			return nil, err
		}

		kind := cell.Kind
		if kind == Comment || kind == Command {
			cell.Kind = Code
		}
		cell.Text = cell.Prefix + cell.Text
		// Two pieces of code stay apart unless a command stands between them, or they would become one cell.
		last := len(saved) - 1
		canJoin := last >= 0 && saved[last].Kind == Code && cell.Kind == Code &&
			(kind != Code || !hasCode || previous == Command || cell.Prefix != "")
		if cell.Joined && canJoin {
			saved[last].join(cell)
			hasCode = hasCode || kind == Code
		} else {
			saved, hasCode = append(saved, cell), kind == Code
		}
		previous = kind
	}
	return saved, nil
}

func (c *Cell) join(next Cell) {
	c.Text += "\n" + next.Text
	c.Output = slices.Concat(c.Output, next.Output)
	c.TypeScript = c.IsTypeScript() || next.IsTypeScript()
	if next.Dir != "" {
		c.Dir = next.Dir
	}
}

// withoutLoaded leaves out the cells that a :load command will bring again. If they have been changed, they stay, and
// the command becomes a comment.
func withoutLoaded(cells []Cell) (kept []Cell) {
	for i := 0; i < len(cells); i++ {
		cell := cells[i]
		if cell.Loaded != nil {
			end := min(i+1+max(cell.Loaded.Count, 0), len(cells))
			if *FingerprintOf(cells[i+1 : end]) == *cell.Loaded {
				i = end - 1
			} else {
				cell = cell.AsComment("")
			}
		}
		kept = append(kept, cell)
	}
	return kept
}

var usesItsFolder = regexp.MustCompile(`\b(import|require|__dirname)\b`)

// moveTo makes the cell mean the same in the file at path. Its Dir becomes the way from there, or empty if it needs
// none.
func (c *Cell) moveTo(path string) error {
	from, fromErr := filepath.Abs(filepath.Dir(path))
	to, toErr := filepath.Abs(c.Dir)
	c.Dir = ""
	if from != to && c.Kind == Code && usesItsFolder.MatchString(c.Text) {
		if way, err := filepath.Rel(from, to); err == nil { // there is none to another drive
			to = way
		}
		c.Dir = filepath.ToSlash(to)
	}
	return errors.Join(fromErr, toErr)
}
