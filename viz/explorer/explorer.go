// Package explorer is the full-screen view of a graph: the chip, one tile, one tensor, the program and the
// IPUs' lanes, with a slider over the supersteps.
//
// There is one selection: a tile, a moment and a tensor. Every pane draws from it and can change it, which is what
// links them. A pane draws a text.Page from a profile.Exploration, with the same parts as the printed views.
// bubbletea runs the terminal (run.go), and lipgloss frames the panes (layout.go). Start at Explorer, then
// selection.go.
package explorer

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

// Explorer is the state of the screen. It knows no terminal: it is told of keys and clicks, and asked for a Frame.
type Explorer struct {
	*selection
	screen viz.Screen

	chip    *chipPane
	program *programPane
	panes   []pane
	focus   int // indexes panes
	slider  slider

	question *question // being typed in the footer, if any
	notice   string    // shown in the footer until the next key
	help     *list     // nil unless the keys are being listed
	playing  bool
	done     bool

	areas []area // where the last frame put things, for the mouse
}

// pane is one of the linked views.
type pane interface {
	name() string
	// title says what the pane shows now. It is asked for after draw.
	title() text.Line
	// draw gives at most screen.Height rows.
	draw(screen viz.Screen) text.Page
	keys() []binding
	// click is given a cell of the last page that draw gave, and the ID of its row.
	click(x, y int, row text.ID)
}

// New opens on the fullest tile, and on the whole run.
func New(data *profile.Exploration, screen viz.Screen) *Explorer {
	s := newSelection(data)
	e := &Explorer{selection: s, screen: screen, chip: &chipPane{selection: s, category: largestCategory},
		program: newProgramPane(s)}
	e.slider.selection = s
	e.panes = []pane{e.chip, &tilePane{selection: s}, &tensorPane{selection: s}, e.program}
	if len(data.Profile.IPUs) > 1 {
		e.panes = append(e.panes, &ipusPane{selection: s})
	}
	return e
}

// Resize follows the terminal.
func (e *Explorer) Resize(width, height int) { e.screen.Width, e.screen.Height = width, height }

// Press takes a key by bubbletea's name for it, such as "q", "tab" or "ctrl+c".
func (e *Explorer) Press(key string) {
	e.notice = ""
	switch {
	case key == "ctrl+c":
		e.done = true
	case e.question != nil:
		e.answer(key)
	case e.help != nil && !slices.Contains([]string{"q", "?"}, key):
		if !press(e.help.keys(), key) {
			e.help = nil
		}
	case !press(e.panes[e.focus].keys(), key):
		press(e.keys(), key)
	}
}

// Click chooses what lies under a cell of the screen.
func (e *Explorer) Click(x, y int) {
	e.notice, e.question = "", nil
	if e.help != nil {
		e.help = nil
	} else if a := e.areaAt(x, y); a != nil {
		a.click(x-a.x, y-a.y)
	}
}

// Scroll turns the wheel over a cell of the screen. It zooms a map, and moves through a list or the supersteps.
func (e *Explorer) Scroll(x, y int, up bool) {
	if e.help != nil {
		scroll(e.help.keys(), up)
	} else if a := e.areaAt(x, y); a != nil {
		scroll(a.keys, up)
	}
}

func scroll(keys []binding, up bool) {
	zoom, move := "-", "down"
	if up {
		zoom, move = "+", "up"
	}
	_ = press(keys, zoom) || press(keys, move)
}

// Tick moves on while playing. A long program takes larger strides, so that it plays in about half a minute.
func (e *Explorer) Tick() {
	const frames = 300
	if e.playing {
		e.goTo(e.now + max(len(e.moments)/frames, 1))
		e.playing = e.now < len(e.moments)-1
	}
}

func (e *Explorer) togglePlay() {
	e.playing = !e.playing && len(e.moments) > 0
	if e.playing && (e.now == wholeRun || e.now == len(e.moments)-1) {
		e.goTo(0)
	}
}
