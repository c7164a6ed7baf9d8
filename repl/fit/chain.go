package fit

import (
	"fmt"
	"slices"

	"frepl/core/pipeline"
	"frepl/ipu/profile"
)

// chain is what the probes found out about a subject.
type chain struct {
	chip   profile.Target
	blocks []block
	kinds  int
	trains bool
	// backward is the backward pass's cycles for each of the forward pass's.
	backward       float64
	statePerWeight int
	// batches are the micro batches of the probes, which are the same if there was one.
	batches [2]int
	// tail is the first of the last blocks that share a large weight with the first blocks, or 0.
	tail int
}

// block is a stretch of the model that is never cut.
type block struct {
	name string
	// kind is the same for blocks with weights and results of the same sizes.
	kind       int
	sharesCode bool // with the neighbours of its kind
	// own is the sum of the weights that no other block uses.
	own pipeline.Weight
	// largest is the bytes of its largest weight.
	largest int
	tied    []pipeline.Weight
	probes  [2]pipeline.StageCensus
}

// newChain takes two probes of the same blocks.
func newChain(chip profile.Target, names []string, probes [2]pipeline.Census, batches [2]int) *chain {
	c := &chain{chip: chip, trains: probes[0].Trains, statePerWeight: probes[0].State.BytesPerWeight, batches: batches}
	users := map[int]int{}
	for _, stage := range probes[0].Stages {
		for _, w := range stage.Weights {
			users[w.ID]++
		}
	}
	kinds, forward := map[string]int{}, 0
	for i, stage := range probes[0].Stages {
		b := block{name: names[i], sharesCode: stage.CallsFunction}
		b.probes = [2]pipeline.StageCensus{stage, probes[1].Stages[i]}
		for _, w := range stage.Weights {
			b.largest = max(b.largest, w.Bytes)
			if users[w.ID] > 1 {
				b.tied = append(b.tied, w)
			} else {
				b.own.Elements += w.Elements
				b.own.Bytes += w.Bytes
			}
		}
		signature := fmt.Sprint(b.own.Bytes, len(stage.Weights))
		if _, known := kinds[signature]; !known {
			kinds[signature] = len(kinds)
		}
		b.kind = kinds[signature]
		c.blocks = append(c.blocks, b)
		forward += b.probes[1].Cycles
	}
	c.kinds, c.tail = len(kinds), tailOf(c.blocks)
	c.backward = float64(probes[1].Cycles[0]-forward) / float64(max(forward, 1))
	return c
}

// tailOf finds where the largest weight of the first block is used again, as an embedding is by a model's head.
func tailOf(blocks []block) int {
	if len(blocks[0].tied) == 0 {
		return 0
	}
	largest := slices.MaxFunc(blocks[0].tied, func(a, b pipeline.Weight) int { return a.Bytes - b.Bytes })
	tail := 0
	for i, b := range blocks {
		if uses := slices.Contains(b.tied, largest); uses && tail > 0 {
			return 0 // layers that all share a weight have no one tail
		} else if uses {
			tail = i
		}
	}
	return tail
}

// need is a block's forward pass at some micro batch. Sizes are bytes on a tile, but for passed and streamed.
type need struct {
	cycles, hostCycles, kept, working, code float64
	passed, streamed                        float64
}

// needAt draws a straight line through the probes.
func (c *chain) needAt(b block, batch int) need {
	along := 0.0
	if c.batches[1] != c.batches[0] {
		along = float64(batch-c.batches[0]) / float64(c.batches[1]-c.batches[0])
	}
	at := func(first, second int) float64 {
		if second < first {
			return float64(first)
		}
		return float64(first) + along*float64(second-first)
	}
	first, second := b.probes[0], b.probes[1]
	working := at(first.WorkingBytes, second.WorkingBytes)
	if c.trains { // the product that makes a weight's gradient has partial sums of that size
		working = max(working, float64(b.largest)/float64(c.chip.TilesPerIPU))
	}
	return need{
		cycles:     at(first.Cycles, second.Cycles),
		hostCycles: at(first.HostCycles, second.HostCycles),
		kept:       at(first.KeptBytes, second.KeptBytes) / float64(c.chip.TilesPerIPU),
		working:    working,
		code:       float64(second.CodeBytes),
		passed:     at(first.PassedBytes, second.PassedBytes),
		streamed:   at(first.StreamedBytes, second.StreamedBytes),
	}
}

// weightCount is the number of elements in all the weights.
func weightCount(probe pipeline.Census) (count int) {
	seen := map[int]bool{}
	for _, stage := range probe.Stages {
		for _, w := range stage.Weights {
			if !seen[w.ID] {
				count += w.Elements
			}
			seen[w.ID] = true
		}
	}
	return count
}
