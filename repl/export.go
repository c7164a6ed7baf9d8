package repl

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/viz"
	"frepl/viz/text"
)

func exportPage(c *call) (string, error) {
	path := c.path()
	extension := filepath.Ext(path)
	if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(extension)) {
		return "", fault.New("it writes a web page, but the name is %s", path).WithFix("end the name in .html, or use :save for a script")
	}
	book := c.book()
	if !c.screen().Color {
		book.Cells = c.inColor()
	}
	screen, figures := viz.Screen{Width: 100, Height: 40, Color: true}, c.engine.Profile()
	closing := []notebook.View{{Command: ":tiles", Output: screen.Tiles(figures)}, {Command: ":mem", Output: screen.Memory(figures)}}
	err := c.session.write(path, func(w io.Writer) error {
		return book.WritePage(w, strings.TrimSuffix(filepath.Base(path), extension), closing)
	})
	return fmt.Sprintf("Exported %s to %s.\n", cellCount(len(c.cells)), path), err
}

// inColor is the cells of a session that has no colour, with their outputs drawn again. The page must show what the
// session did, so an output is replaced only if a plain replay gives it again exactly.
func (c *call) inColor() []notebook.Cell {
	cells := slices.Clone(c.cells)
	plain := c.redrawn(cells, false)
	for i, colored := range c.redrawn(cells[:len(plain)], true) {
		cell := &cells[i]
		if plain[i].Output.String() == cell.Output.String() {
			cell.Output = colored.Output
		}
		cell.Views = slices.Clone(cell.Views)
		for j, view := range cell.Views {
			if plain[i].Views[j].Output.String() == view.Output.String() && len(colored.Views[j].Output) > 0 {
				cell.Views[j] = colored.Views[j]
			}
		}
	}
	return cells
}

// colorIsWorth is how long each replay for a page's colours may take.
const colorIsWorth = 5 * time.Second

// redrawn runs cells and their views in a session apart, and returns those that it got through.
func (c *call) redrawn(cells []notebook.Cell, color bool) (drawn []notebook.Cell) {
	ctx, cancel := context.WithTimeout(c.ctx, colorIsWorth)
	defer cancel()
	screen := c.screen()
	screen.Color = color
	apart, err := New(Options{Flags: c.settings.flags(), Args: c.session.options.Args, Screen: func() viz.Screen { return screen }})
	if err != nil {
		return nil
	}
	apart.write = dropFile
	for i, cell := range cells {
		views := slices.Clone(cell.Views)
		cell.Views = nil
		if apart.live.rerun(ctx, cell, apart.aloud(ctx, apart.live, silence())) != nil {
			break
		}
		for j := range views {
			var shown text.Recorder
			_ = apart.Execute(ctx, views[j].Command, Output{Stdout: io.Discard, Stderr: io.Discard, Views: &shown}) // a view that fails stays plain
			views[j].Output = shown.Page
		}
		drawn = append(drawn, apart.live.cells[i])
		drawn[i].Views = views
	}
	return drawn
}
