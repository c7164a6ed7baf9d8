package fit

import (
	"slices"

	"frepl/core"
	"frepl/ipu/profile"
)

// measure takes a plan's figures from its build, which has one pipeline.
func (p *Plan) measure(engine *core.Engine) measurement {
	figures := engine.Profile()
	memory, each := figures.Memory, figures.Target.TilesPerIPU
	demand := memory.Demand(figures.Target.BytesPerTile)
	p.Fits, p.FullestTile = memory.Fits, slices.Max(demand)
	m := measurement{cycles: engine.Pipelines()[0].Cycles}
	if t := figures.Throughput; t != nil && t.SamplesPerSecond > 0 {
		p.Samples, p.SamplesPerSecond = t.Samples, t.SamplesPerSecond
		m.runCycles = float64(t.Samples) / t.SamplesPerSecond * figures.Target.ClockHz
	}
	for first := 0; first < len(demand); first += each {
		bytes := slices.Max(demand[first : first+each])
		if 2*bytes > figures.Target.BytesPerTile { // in an emptier tile the gaps are only free memory
			bytes = slices.Max(memory.Needed()[first : first+each])
		}
		m.bytes = append(m.bytes, bytes)
	}
	if !p.Fits {
		p.findObstacle(engine, memory.Categories, slices.Index(demand, p.FullestTile), each)
	}
	return m
}

func (p *Plan) findObstacle(engine *core.Engine, c profile.Categories, tile, tilesPerIPU int) {
	o := Obstacle{
		IPU:         tile / tilesPerIPU,
		Variables:   c.Variables[tile] + c.Constants[tile],
		Temporaries: c.Temporaries[tile],
		Code:        c.Code[tile] + c.VertexState[tile] + c.ExchangeCode[tile] + c.Stack[tile],
	}
	for _, stage := range p.Stages {
		if stage.IPU == o.IPU {
			o.Blocks = append(o.Blocks, stage.Blocks...)
		}
	}
	held, _ := engine.Tile(tile) // the tile is one of the engine's own
	for _, holding := range held.Holdings {
		if holding.Bytes > o.LargestSize {
			o.Largest, o.LargestSize = holding.Name, holding.Bytes
		}
	}
	p.obstacle = o
}

// ipusUsed is the number of a replica's IPUs that have blocks.
func (s Setup) ipusUsed() int { return slices.Max(s.Placement) + 1 }
