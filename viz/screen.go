// Package viz draws profile data as pages of styled text. It knows no engine, no JavaScript and no terminal.
//
// Every view is a method of Screen, and returns a text.Page that is no wider than the screen. The pieces that views
// share are the colours (palette.go), bars (bar.go), columnChart, chip, and the folding of like names (families.go).
// Start with tiles.go.
//
// Whatever colour tells apart has a glyph of its own on a screen without colour.
package viz

import "frepl/viz/text"

// Screen is where a view is shown.
type Screen struct {
	Width  int // in columns; 0 means 80
	Height int // in rows; 0 means 24
	Color  bool

	only TileRange // empty for all tiles
}

// Builder starts a page that leaves one of the screen's rows for the prompt.
func (s Screen) Builder() *text.Builder {
	b := &text.Builder{Width: s.Width, Height: s.Height - 1, Color: s.Color}
	if s.Width <= 0 {
		b.Width = 80
	}
	if s.Height <= 0 {
		b.Height = 23
	}
	return b
}

// page is a view in the making. Its methods draw the parts that views share.
type page struct {
	*text.Builder
	only TileRange
}

func (p *page) screen() Screen {
	return Screen{Width: p.Width, Height: p.Height + 1, Color: p.Color, only: p.only}
}

func (s Screen) page() *page { return &page{s.Builder(), s.only} }
