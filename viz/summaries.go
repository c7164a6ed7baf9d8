package viz

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Named is a tensor under the name that the user knows it by.
type Named struct {
	Name   string
	Tensor profile.Tensor
}

// Variables lists tensors with their sizes and layouts. It reads none of their values.
func (s Screen) Variables(tensors []Named) text.Page {
	out := s.page()
	if len(tensors) == 0 {
		out.Say(text.Dim, `No tensors yet. Make one: const w = fr.variable("w", {shape: [64, 32]})`)
		return out.Page()
	}
	t := text.Table{Columns: []text.Column{
		{Title: "name", Path: true, ShrinkTo: max(12, out.Width*2/5)},
		{Title: "kind", Optional: 6}, {Title: "dtype", Optional: 3},
		{Title: "shape", ShrinkTo: 12},
		{Title: "bytes", Right: true}, {Title: "tiles", Right: true, Optional: 1},
		{Title: "most on one", Right: true, Optional: 7},
		{Title: "layout", ShrinkTo: 20, Optional: 2}, {Title: "chosen at", Optional: 5},
		{Title: "made at", Optional: 4},
	}}
	unplaced := false
	for _, family := range tensorFamilies(tensors, len(tensors) > out.Room()) {
		v := together(family)
		on := spreadOf(v.TileBytes)
		tiles, most, layout := text.Normal.Line(units.Exact(on.used)), text.Normal.Line(units.Bytes(on.most)),
			text.Normal.Line(v.Layout)
		switch {
		case v.Kind == hostArray:
			tiles, most, layout = text.Dim.Line("-"), text.Dim.Line("-"), text.Dim.Line("on the host")
		case v.TileBytes == nil:
			tiles, most, layout, unplaced = text.Dim.Line("-"), text.Dim.Line("-"), text.Warning.Line("none yet"), true
		}
		name := familyName(family, func(member Named) string { return member.Name })
		t.AddFor(text.ID{Kind: text.Tensor, Name: family[0].Name},
			text.Join(text.Strong.Line(name), times(len(family))), text.Dim.Line(v.Kind),
			text.Normal.Line(v.DType), text.Normal.Line(units.Shape(v.Shape)),
			text.Normal.Line(units.Bytes(v.Bytes)), tiles, most, layout, SourceText(v.LayoutSource),
			SourceText(v.Source))
	}
	out.Append(t.Layout(out.Width))
	if unplaced {
		out.Say(text.Dim, "A variable gets its layout, and its tiles, from its first use.")
	}
	return out.Page()
}

// tensorFamilies gives each tensor a row, or with fold one to those of repeated layers.
func tensorFamilies(tensors []Named, fold bool) [][]Named {
	type key struct{ name, kind, dtype, shape, layout, source string }
	return groupBy(tensors, func(named Named) key {
		if !fold {
			return key{name: named.Name}
		}
		v := named.Tensor
		return key{unnumbered(named.Name), v.Kind, v.DType, units.Shape(v.Shape), v.Layout, v.Source}
	})
}

// together is the first of a family, with the bytes of all.
func together(family []Named) profile.Tensor {
	sum := family[0].Tensor
	sum.TileBytes = slices.Clone(sum.TileBytes)
	for _, member := range family[1:] {
		sum.Bytes += member.Tensor.Bytes
		for tile := range sum.TileBytes {
			sum.TileBytes[tile] += at(member.Tensor.TileBytes, tile)
		}
	}
	return sum
}

// Target describes the simulated machine.
func (s Screen) Target(target profile.Target) text.Page {
	out := s.page()
	out.Facts(text.Strong.Line(target.Name), text.Normal.Line(units.Count(target.IPUs, "IPU")),
		text.Normal.Line(units.Count(target.Replicas, "replica")), text.Dim.Line("simulated"))
	row := func(name string, phrases ...string) {
		const margin = 10
		lines := make([]text.Line, len(phrases))
		for i, phrase := range phrases {
			lines[i] = text.Normal.Line(phrase)
		}
		out.Hang(text.Dim.Line(name).PadRight(margin), text.Dotted(out.Width-margin, lines))
	}
	tiles := []string{units.Exact(tilesPerIPU(target)) + " per IPU"}
	memory := []string{units.Bytes(target.BytesPerTile) + " per tile",
		units.Bytes(target.BytesPerTile*tilesPerIPU(target)) + " per IPU"}
	if ipusOf(target) > 1 {
		tiles = append(tiles, units.Exact(target.Tiles)+" per replica")
		memory = append(memory, units.Bytes(target.BytesPerTile*target.Tiles)+" per replica")
	}
	row("tiles", tiles...)
	row("memory", memory...)
	row("workers", units.Exact(target.Workers)+" per tile")
	row("clock", humanize.SIWithDigits(target.ClockHz, 3, "Hz"))
	row("exchange", units.Count(target.ExchangeBytesPerCycle, "byte")+" a cycle per tile")
	return out.Page()
}

// CellCost is one dim line on what a cell added, or nothing if it changed nothing.
func (s Screen) CellCost(before, after profile.Summary) text.Page {
	var changes []string
	if steps := after.Steps - before.Steps; steps != 0 {
		changes = append(changes, units.Signed(steps, func(n int) string { return units.Count(n, "step") }))
	}
	if cycles := after.Cycles - before.Cycles; cycles != 0 {
		changes = append(changes, units.Signed(cycles, func(n int) string { return units.Count(n, "cycle") }))
	}
	if hidden := (after.StepCycles - before.StepCycles) - (after.Cycles - before.Cycles); hidden > 0 {
		changes = append(changes, units.Count(hidden, "cycle")+" overlapped")
	}
	bytes := after.FullestBytes - before.FullestBytes
	if bytes != 0 {
		changes = append(changes, units.Signed(bytes, units.Bytes))
	}
	if len(changes) == 0 {
		return nil
	}
	out := s.page()
	cost := text.Dim.Line(strings.Join(changes, " · "))
	state := text.Dim.Line(units.Percent(after.FullestBytes, after.Capacity) + " full")
	if after.FullestBytes > after.Capacity {
		state = text.Warning.Line(units.Bytes(after.FullestBytes-after.Capacity) + " over")
	} else if after.Overflow.Needs > 0 {
		state = text.Warning.Line("over with gaps")
	}
	for _, where := range []text.Line{text.Join(text.Dim.Linef(" on the fullest tile (%d), ", after.FullestTile),
		state), text.Dim.Line(" on the fullest tile"), text.Dim.Line(" peak")} {
		if bytes != 0 && cost.Width()+where.Width() <= out.Width {
			cost = text.Join(cost, where)
			break
		}
	}
	out.Add(cost)
	return out.Page()
}
