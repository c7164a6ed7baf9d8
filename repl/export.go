package repl

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"frepl/internal/fault"
	"frepl/repl/notebook"
	"frepl/viz"
)

func exportPage(c *call) (string, error) {
	path := c.path()
	title, isPage := pageTitle(path)
	if !isPage {
		return "", fault.New("it writes a web page, but the name is %s", path).
			WithFix("end the name in .html, or use :save for a script")
	}
	entries := c.entries
	if !c.screen().Color {
		entries = c.inColor()
	}
	screen, figures := viz.Screen{Width: 100, Height: 40, Color: true}, c.engine.Profile()
	page := webPage(title, c.settings.machine().flags(), entries, []notebook.Cell{
		{Kind: notebook.View, Text: ":tiles", Output: stored(screen.Tiles(figures))},
		{Kind: notebook.View, Text: ":mem", Output: stored(screen.Memory(figures))},
	})
	kept, err := c.replaceFile(page, isExportedPage)
	if err != nil {
		return "", err
	}
	if outdated := count(entries, isOutdated); outdated > 0 {
		c.out.warn("the page marks %s from before a change", english.Plural(outdated, "output", ""))
	}
	return fmt.Sprintf("Exported %s to %s.\n%s", cellCount(len(c.cells)), path, kept), nil
}

func isOutdated(entry notebook.Cell) bool { return entry.Outdated && entry.Output != nil }

// inColor is the entries of a session that has no colour, with their outputs drawn again. The page must show what the
// session did, so an output is replaced only if a plain replay gives it again exactly.
func (c *call) inColor() []notebook.Cell {
	entries := slices.Clone(c.entries)
	plain := c.redrawn(entries, false)
	for i, colored := range c.redrawn(entries[:len(plain)], true) {
		if plain[i].Output.String() == entries[i].Output.String() {
			entries[i].Output = colored.Output
		}
	}
	return entries
}

// colorIsWorth is how long each replay for a page's colours may take.
const colorIsWorth = 5 * time.Second

// redrawn runs entries in a session apart, and returns those that it got through.
func (c *call) redrawn(entries []notebook.Cell, color bool) []notebook.Cell {
	ctx, cancel := context.WithTimeout(c.ctx, colorIsWorth)
	defer cancel()
	screen := c.screen()
	screen.Color = color
	apart, err := New(Options{
		Flags: c.settings.flags(), Args: c.session.options.Args, Screen: func() viz.Screen { return screen },
	})
	if err != nil {
		return nil
	}
	apart.versions, apart.write = c.session.versions, nil
	w := apart.live
	drawing := &call{workspace: w, ctx: ctx, out: silence()}
	for _, entry := range entries {
		if !isCode(entry) {
			entry.Costly = false
			w.add(drawing.redraw(w, entry))
		} else if w.rerun(ctx, entry, apart.aloud(ctx, w, silence())) != nil {
			break
		}
	}
	return w.entries
}
