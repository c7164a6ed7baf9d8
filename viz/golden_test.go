package viz

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"frepl/internal/snapshot"
	"frepl/ipu/profile"
	"frepl/viz/text"
)

var gallery = flag.String("gallery", "", "write every view, in colour on light and dark, as HTML pages in this folder")

type view func(Screen) text.Page

// views is every view, over the data that gives each of its forms.
func views() map[string]view {
	all := map[string]view{}
	sixteen := mk2(16, 1, 1)
	for name, p := range map[string]*profile.Profile{
		"chip":     network(wholeChip, 8, map[int]int{40: 6000}),
		"over":     overflowing(),
		"empty":    emptyProfile(wholeChip),
		"1":        network(mk2(1, 1, 1), 8, nil),
		"4":        network(mk2(4, 1, 1), 8, nil),
		"16":       network(sixteen, 100, map[int]int{11: 1 << 19}),
		"200":      network(mk2(200, 1, 1), 8, nil),
		"2x4":      network(mk2(4, 2, 1), 8, nil),
		"2ipus":    network(mk2(1472, 2, 2), 8, map[int]int{2000: 90_000}),
		"16ipus":   network(mk2(1472, 16, 1), 100, map[int]int{20_000: 700_000}),
		"replicas": network(mk2(1472, 1, 4), 8, nil),
	} {
		all["tiles-"+name] = func(s Screen) text.Page { return s.Tiles(p) }
		all["memory-"+name] = func(s Screen) text.Page { return s.Memory(p) }
	}
	for name, t := range map[string]profile.Tensor{
		"linear":  linear(counting(300, 400), wholeChip),
		"blocks":  blocked(counting(500, 300), wholeChip, 32, 16, 4),
		"one":     laidOut(counting(300, 400), wholeChip, "oneTile", func(int) int { return 777 }),
		"vector":  linear(counting(1000), wholeChip),
		"16":      blocked(counting(64, 32), sixteen, 16, 8, 1),
		"pending": counting(5),
	} {
		target := wholeChip
		if name == "16" {
			target = sixteen
		}
		all["layout-"+name] = func(s Screen) text.Page { return s.TensorTiles(target, "w", t) }
	}
	pending := linear(counting(8, 10), wholeChip)
	pending.At, pending.Unavailable = nil, `pending: main waits for the stream "x"; feed it with fr.feed("x", data)`
	tensors := []profile.Tensor{
		listed(1, 2.5, math.NaN(), math.Inf(-1)), values(nil, func(int) float64 { return float64(float32(math.Pi)) }),
		linear(gaussian(8, 32), wholeChip), counting(2, 2, 3), counting(40), gaussian(5000), pending, counting(0, 3),
	}
	all["tensor-small"] = func(s Screen) text.Page {
		var out text.Page
		for _, t := range tensors {
			out = slices.Concat(out, s.Tensor(t), text.Page{{}})
		}
		return out
	}
	big, over, before, after := gaussian(10, 10, 30, 40), overflowing(), network(wholeChip, 8, nil),
		network(mk2(1216, 1, 1), 2, nil)
	named := []Named{{"w1", blocked(counting(500, 300), wholeChip, 32, 16, 4)},
		{"bias", linear(counting(300), wholeChip)}, {"later", counting(5)}}
	curve, noise, surface := poisoned(loss(), 300, math.NaN()), poisoned(gaussian(4000), 7, math.NaN()),
		poisoned(waves(), 9000, math.NaN())
	short, long := shortProgram(), transformer(24)
	all["tensor-large"] = func(s Screen) text.Page { return s.Tensor(big) }
	all["tile"] = func(s Screen) text.Page { return s.TileMemory(over, crowdedTile()) }
	all["program-short"] = func(s Screen) text.Page { return s.Program(short, sourceOf) }
	all["program-long"] = func(s Screen) text.Page { return s.Program(long, sourceOf) }
	all["program-empty"] = func(s Screen) text.Page { return s.Program(nil, nil) }
	all["variables"] = func(s Screen) text.Page { return s.Variables(named) }
	all["target"] = func(s Screen) text.Page { return s.Target(mk2(1472, 2, 2)) }
	all["compare"] = func(s Screen) text.Page { return s.Compare("before", "after", before, after) }
	all["plot-line"] = func(s Screen) text.Page { return s.Plot("loss", curve, "") }
	all["plot-histogram"] = func(s Screen) text.Page { return s.Plot("noise", noise, "histogram") }
	all["plot-heat"] = func(s Screen) text.Page { return s.Plot("waves", surface, "") }
	all["cost"] = func(s Screen) text.Page {
		return s.CellCost(profile.Summary{}, profile.Summary{Steps: 7, Cycles: 1840, FullestTile: 3,
			FullestBytes: 12_800, Capacity: capacity})
	}
	return all
}

func TestPicturesAreUnchanged(t *testing.T) {
	for name, draw := range views() {
		got := draw(Screen{Width: 80}).String() + strings.Repeat("~", 40) + "\n" + draw(Screen{Width: 40}).String()
		t.Run(name, func(t *testing.T) { snapshot.Check(t, filepath.Join("testdata", name+".txt"), got) })
		if *gallery != "" {
			colored := draw(Screen{Width: 80, Color: true}).HTML()
			page := `<meta charset="utf-8"><div style="display:flex;font-size:14px">` +
				`<div style="background:#fff;color:#222;padding:0 12px;width:680px">` + colored + `</div>` +
				`<div style="background:#1c1c1c;color:#ddd;padding:0 12px;width:680px">` + colored + `</div></div>`
			if err := os.WriteFile(filepath.Join(*gallery, name+".html"), []byte(page), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestViewsFitTheWidth(t *testing.T) {
	for name, draw := range views() {
		for _, s := range []Screen{{Width: 1, Height: 1}, {Width: 40}, {Width: 57, Height: 10, Color: true},
			{Width: 80, Color: true}, {Width: 200, Height: 60}} {
			shown := draw(s).Render(s.Color)
			if !strings.HasSuffix(shown, "\n") || !s.Color && strings.Contains(shown, "\x1b") {
				t.Errorf("%s on %+v: want a final newline, and no escape codes without colour:\n%q", name, s, shown)
			}
			for row := range strings.Lines(shown) {
				if ansi.StringWidth(row) > s.Width {
					t.Errorf("%s on %+v is too wide: %q", name, s, row)
				}
			}
		}
	}
}

// A short program is shown whole, and tensor-small is several views.
func TestViewsLeaveARowForThePrompt(t *testing.T) {
	for name, draw := range views() {
		for _, colored := range []bool{false, true} {
			if rows := len(draw(Screen{Width: 80, Color: colored})); rows > 23 && name != "tensor-small" &&
				name != "program-short" {
				t.Errorf("%s (colour %v) has %d rows", name, colored, rows)
			}
		}
	}
}

func BenchmarkViews(b *testing.B) {
	all := views()
	for _, name := range []string{"tiles-chip", "tiles-16ipus", "layout-blocks", "memory-chip", "program-long",
		"tensor-large", "plot-heat", "compare"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				all[name](Screen{Width: 80, Color: true}).Render(true)
			}
		})
	}
}
