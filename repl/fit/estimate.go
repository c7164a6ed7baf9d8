package fit

import (
	"slices"

	"frepl/core/pipeline"
)

// The constants here are rough, and only need to be: builds correct them, and no estimate is shown.
const (
	baseBytes          = 24 << 10 // the stack, and the code of the vertices
	updateBytes        = 32 << 10 // the temporaries of an update in parts
	updateCodeShare    = 0.25     // of the weights' bytes, for the code of that update
	repeatedCodeShare  = 0.15     // of a block's code, for a further call of it
	slicingCost        = 0.08     // of a block's cycles, for each further slice of its products
	linkBytesPerCycle  = 30
	hostBytesPerCycle  = 6
	ipusPerHostLink    = 4
	hostLinkShare      = 1.6 // of one IPU's rate, that the IPUs on a link have between them
	handOverCycles     = 1500
	updateCyclesPerOne = 8 // for each weight on a tile
	ioTiles            = 32
)

// proportions are the values of availableMemoryProportion that are tried, the default first.
var proportions = [...]float64{0.6, 0.35, 0.2, 0.1, 0.05}

// shape is a setup, but for where the cuts fall and the proportions.
type shape struct {
	Settings
	stages int  // IPUs that a replica uses
	wraps  bool // the chain's tail goes back to IPU 0
}

// depth is the number of stages, in which IPU 0 may count twice.
func (s shape) depth() int {
	if s.wraps {
		return s.stages + 1
	}
	return s.stages
}

// estimator judges the loads of one shape.
type estimator struct {
	*chain
	shape
	needs []need
	// How far builds have found the raw estimates out, by kind and proportion.
	timeFactors, memoryFactors [][len(proportions)]float64
}

// load is the blocks on one IPU. Sizes are bytes on a tile.
type load struct {
	weights, elements float64
	tied              []pipeline.Weight
	code              float64
	// stashed is one micro batch's values for backward, and live is the most of them that is in use at once.
	stashed, live, lastStageLive float64
	boxes, passed                float64
	hostCycles, streamed         float64
	appetite                     float64 // what the hungriest step takes if nothing holds it back
	// By proportion: the cycles, the hungriest step's bytes, and the kind of its block.
	cycles, working [len(proportions)]float64
	hungriest       [len(proportions)]int
	hasLastBlock    bool
}

// add puts a block on an IPU, after any that it has of the same stage.
func (e *estimator) add(l *load, index int, first, inLastStage bool) {
	b, n, tiles := e.blocks[index], e.needs[index], float64(e.chip.TilesPerIPU)
	l.addWeight(b.own, tiles)
	for _, w := range b.tied {
		if !slices.Contains(l.tied, w) {
			l.tied = append(slices.Clip(l.tied), w)
			l.addWeight(w, tiles)
		}
	}
	received := 0.0
	if index > 0 {
		received = e.needs[index-1].passed
	}
	if first {
		l.boxes += 2 * received / tiles
	}
	l.passed, l.appetite = n.passed, max(l.appetite, n.working)
	l.hasLastBlock = l.hasLastBlock || index == len(e.blocks)-1
	l.hostCycles += n.hostCycles
	l.streamed += n.streamed

	passes, code, copies := 1.0, n.code, 0.0
	if e.trains {
		passes += e.backward
		code *= 3
		copies = float64(b.own.Bytes) / tiles / 2 // a gradient, before it is added up
	}
	if !first && b.sharesCode && e.blocks[index-1].kind == b.kind {
		code *= repeatedCodeShare
		copies = max(3*copies, float64(b.own.Bytes)/tiles) + n.kept
	}
	l.code += code
	recomputes := e.Recompute && (!inLastStage || e.RecomputeLast && index < len(e.blocks)-1)
	switch {
	case recomputes && inLastStage:
		l.lastStageLive += received / tiles
	case recomputes:
		l.stashed += received / tiles
	case inLastStage && !e.RecomputeLast:
		l.lastStageLive += n.kept
	case !inLastStage:
		l.stashed += n.kept
	}
	if recomputes {
		passes++
	}
	if recomputes || e.RecomputeLast {
		l.live = max(l.live, n.kept)
	}
	for i, proportion := range proportions {
		room := proportion * float64(e.chip.BytesPerTile)
		slowing := 1 + slicingCost*max(n.working/room-1, 0)
		l.cycles[i] += n.cycles * passes * slowing * e.timeFactors[b.kind][i]
		if working := min(n.working, room) + copies + n.passed/tiles; working > l.working[i] {
			l.working[i], l.hungriest[i] = working, b.kind
		}
	}
}

func (l *load) addWeight(w pipeline.Weight, tiles float64) {
	l.weights += float64(w.Bytes) / tiles
	l.elements += float64(w.Elements) / tiles
}

// rawBytes is an IPU's fullest tile, in two parts: one that follows from sizes, and one that planners decide.
func (e *estimator) rawBytes(l *load, ipu, proportion int) (certain, uncertain float64) {
	certain = l.weights + l.boxes + 2*l.passed/float64(e.chip.TilesPerIPU)
	working := l.working[proportion] + l.live
	uncertain = baseBytes + l.code
	if e.trains {
		slots := min(2*(e.depth()-1-ipu)+1, e.MicroBatches)
		certain += l.weights + l.boxes + l.stashed*float64(slots+1) + l.lastStageLive
		if e.State == "chip" {
			certain += e.stateBytes(l)
		}
		if e.State == "remote" || e.Replicas > 1 {
			working = max(working, min(updateBytes, 16*l.elements))
			uncertain += updateCodeShare * l.weights
		}
	}
	return certain, uncertain + working
}

func (e *estimator) stateBytes(l *load) float64 {
	bytes := l.elements * float64(e.statePerWeight)
	if e.Sharded {
		return bytes / float64(e.Replicas)
	}
	return bytes
}

// memoryKind is the kind whose corrections a load takes. A head that went back to IPU 0 is unlike any layer.
func (e *estimator) memoryKind(l *load, proportion int) int {
	if e.wraps && l.hasLastBlock {
		return e.blocks[len(e.blocks)-1].kind
	}
	return l.hungriest[proportion]
}

func (e *estimator) bytes(l *load, ipu, proportion int) float64 {
	certain, uncertain := e.rawBytes(l, ipu, proportion)
	bytes := certain + uncertain*e.memoryFactors[e.memoryKind(l, proportion)][proportion]
	if e.OverlapIO {
		tiles, aside := float64(e.chip.TilesPerIPU), e.tilesAside()
		return max(bytes*tiles/(tiles-aside), baseBytes+l.streamed/aside)
	}
	return bytes
}

func (e *estimator) tilesAside() float64 { return float64(min(ioTiles, e.chip.TilesPerIPU/2)) }

// computeCycles is an IPU's work on one micro batch.
func (e *estimator) computeCycles(l *load, proportion int) float64 {
	if tiles := float64(e.chip.TilesPerIPU); e.OverlapIO {
		return l.cycles[proportion] * tiles / (tiles - e.tilesAside())
	}
	return l.cycles[proportion]
}

// cycles is computeCycles with the transfers.
func (e *estimator) cycles(l *load, proportion int) float64 {
	compute := e.computeCycles(l, proportion)
	if e.stages > 1 {
		compute += handOverCycles + 2*l.passed/linkBytesPerCycle
	}
	host := l.hostCycles * e.hostCrowding(min(e.Replicas, ipusPerHostLink/e.stages))
	if e.OverlapIO {
		return max(compute, host)
	}
	return compute + host
}

// hostCrowding is how much longer a transfer takes when some IPUs on one link make it at once.
func (e *estimator) hostCrowding(ipus int) float64 { return max(float64(ipus)/hostLinkShare, 1) }

// updateCycles is an IPU's work at the end of a run.
func (e *estimator) updateCycles(l *load) float64 {
	if !e.trains {
		return 0
	}
	tiles := float64(e.chip.TilesPerIPU)
	cycles := updateCyclesPerOne * l.elements
	if e.Replicas > 1 {
		cycles += 2 * l.weights * tiles / linkBytesPerCycle
	}
	if e.Sharded {
		cycles += l.weights * tiles / linkBytesPerCycle
	}
	if e.State == "remote" {
		crowding := e.hostCrowding(min(e.Replicas*e.stages, ipusPerHostLink))
		cycles += 2 * e.stateBytes(l) * tiles * crowding / hostBytesPerCycle
	}
	return cycles
}

// runCycles is a whole run, given the slowest IPU's cycles for a micro batch and for the update.
func (e *estimator) runCycles(slowest, update float64) float64 {
	filling := float64(e.depth() - 1)
	if e.trains {
		filling *= 1.5 // a cycle that only fills or drains is shorter than a steady one
	}
	if e.OverlapIO {
		filling++ // nothing hides the first micro batch's transfer
	}
	return (float64(e.MicroBatches)+filling)*slowest + update
}

// samples is those of a run, over all replicas. A script's micro batch counts as one.
func (s Settings) samples() float64 {
	return float64(max(s.MicroBatch, 1) * s.MicroBatches * s.Replicas)
}

// loadsOf is what a placement puts on each IPU.
func (e *estimator) loadsOf(placement []int) []load {
	loads := make([]load, e.stages)
	lastStage := len(placement) - 1
	for lastStage > 0 && placement[lastStage-1] == placement[lastStage] {
		lastStage--
	}
	for i, on := range placement {
		e.add(&loads[on], i, i == 0 || placement[i-1] != on, i >= lastStage)
	}
	return loads
}
