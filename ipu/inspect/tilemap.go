package inspect

import (
	"frepl/ipu/memory"
	"frepl/ipu/profile"
)

// TileMap is a tile's addresses over the program that reaches highest in it.
func (o *Observer) TileMap(tile int) profile.TileMap {
	return o.TileMapIn(o.memory.HighestIn(tile), tile)
}

// TileMapIn is a tile's addresses over one program. A variable has the same address in all of them.
func (o *Observer) TileMapIn(timeline *memory.Timeline, tile int) profile.TileMap {
	t := o.graph.Target
	placed, needed := o.memory.Map(timeline, tile)
	m := profile.TileMap{
		Tile: tile, Program: timeline.Program.Title(), Allocated: needed,
		Base: t.BaseAddress, Capacity: t.BytesPerTile,
		Plain: t.PlainBytes, PlainBank: t.BankBytes, InterleavedBank: 2 * t.BankBytes,
	}
	for _, s := range timeline.Steps {
		m.Steps = append(m.Steps, o.Place(s))
	}
	for _, p := range placed {
		block := profile.Block{
			Address: p.Address, Size: p.Bytes, First: p.First, Last: p.Last,
			Buffer: p.IsBuffer(), Interleaved: p.Interleaved, KeptApart: p.KeptApart,
		}
		if p.Variable != nil {
			block.Stored = o.stored(p.Variable)
		} else if block.Buffer {
			block.Stored = profile.Stored{Place: m.Steps[p.First], Name: timeline.Steps[p.First].Origin.Name()}
		}
		block.Category = string(p.Category)
		m.Blocks = append(m.Blocks, block)
	}
	return m
}
