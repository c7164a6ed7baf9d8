package viz

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

func TestUsersTextStaysText(t *testing.T) {
	name := "重み\x1b[2J\x1b]0;title\x07\r\n<b>" + strings.Repeat("重み", 30)
	p := network(wholeChip, 1, nil)
	p.Target.Name, p.Variables[0].Name, p.Steps[0].Scope = name, name, name
	tensor := linear(counting(64), wholeChip)
	tensor.Source, tensor.Layout, tensor.LayoutSource, tensor.Unavailable = name, name, name, name
	a := author{runs: 1, scope: name}
	program := []profile.Node{{Type: "Block", Label: name, Source: name, Children: a.op(name, 1, 10, name, name)}}
	tile := profile.Tile{PeakStep: name, PeakAt: name,
		Holdings: []profile.Holding{{Name: name, Source: name, Layout: name, Bytes: 4}}}
	for _, s := range []Screen{{Width: 40}, {Width: 41}, {Width: 80, Color: true}} {
		for _, page := range []text.Page{
			s.TensorTiles(wholeChip, name, tensor), s.TileMemory(p, tile),
			s.Program(program, func(string) string { return name }),
			s.Variables([]Named{{name, tensor}}), s.Target(p.Target), s.Tensor(tensor), s.Plot(name, tensor, ""),
			s.Compare(name, name, p, emptyProfile(wholeChip)),
		} {
			shown := page.Render(s.Color)
			if bare := page.String(); strings.ContainsAny(bare, "\x1b\x07\r") || !strings.Contains(bare, "重み") {
				t.Errorf("the name is obeyed or lost: %q", shown)
			}
			for row := range strings.Lines(shown) {
				if ansi.StringWidth(row) > s.Width {
					t.Errorf("wider than %d: %q", s.Width, row)
				}
			}
			if strings.Contains(page.HTML(), "<b>") {
				t.Errorf("the name is markup in %s", page.HTML())
			}
		}
	}
}

// A saved profile can be cut short or edited by hand.
func TestAnIncompleteProfileIsStillDrawn(t *testing.T) {
	short := network(wholeChip, 1, nil)
	short.Memory.Categories, short.Memory.Peak = profile.Categories{}, short.Memory.Peak[:5]
	noTarget := network(wholeChip, 1, nil)
	noTarget.Target = profile.Target{}
	noCapacity := network(mk2(4, 1, 1), 1, nil)
	noCapacity.Target.BytesPerTile = 0
	for _, p := range []*profile.Profile{{}, short, noTarget, noCapacity} {
		expect(t, plainScreen.Tiles(p), "Peak bytes")
		expect(t, plainScreen.Memory(p), "Memory")
		expect(t, plainScreen.TileMemory(p, profile.Tile{Index: 9}), "tile 9")
		expect(t, plainScreen.Compare("a", "b", p, short), "change")
	}
}
