package inspect

import (
	"cmp"
	"fmt"
	"slices"

	"frepl/ipu/memory"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Tile lists what one tile holds at its peak, the largest first.
func (in *Inspector) Tile(index int) profile.Tile {
	tile := profile.Tile{Index: index}
	timeline := in.Memory.Fullest(index)
	allocations := timeline.Allocations(index)
	peak, bytes := timeline.Peak(index)
	if bytes > 0 {
		at := timeline.Steps[peak].Origin
		tile.PeakStep, tile.PeakAt = at.Name(), at.Source.String()
	}
	for _, a := range dataAt(allocations, peak) {
		holding := profile.Holding{Category: string(a.Category), Bytes: a.Bytes}
		if v := a.Variable; v != nil {
			holding.Name, holding.Source = v.Name, v.Origin.Source.String()
			holding.Type = fmt.Sprint(v.DType, v.Shape)
			holding.Layout, holding.LayoutSource = v.Placement().Reason.Label, v.Placement().ChosenAt.String()
		} else {
			holding.Name, holding.Source = "exchanged for "+tile.PeakStep, tile.PeakAt
			if timeline.Steps[peak].Cost.Copied.At(index) > 0 {
				holding.Name = "inputs copied or " + holding.Name
			}
		}
		tile.Holdings = append(tile.Holdings, holding)
	}
	slices.SortStableFunc(tile.Holdings, func(a, b profile.Holding) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return tile
}

// dataAt is the tensors and buffers that are in memory at a position.
func dataAt(allocations []memory.Allocation, position int) (live []memory.Allocation) {
	for _, a := range allocations {
		if a.LiveAt(position) && (a.Variable != nil || a.IsBuffer()) {
			live = append(live, a)
		}
	}
	return live
}

// Liveness follows one tile's memory through the program in which it peaks.
func (o *Observer) Liveness(tile int) profile.Liveness {
	timeline := o.memory.Fullest(tile)
	allocations := timeline.Allocations(tile)
	live := profile.Liveness{Tile: tile, Program: timeline.Program.Title(), Moments: o.moments(timeline, allocations)}
	live.Peak, _ = timeline.Peak(tile)
	live.Held = o.heldAt(timeline, allocations, live.Peak)
	return live
}

// atPeak is Liveness without its Moments, which take most of the time.
func (o *Observer) atPeak(tile int) profile.Liveness {
	timeline := o.memory.Fullest(tile)
	peak, _ := timeline.Peak(tile)
	return profile.Liveness{Tile: tile, Peak: peak, Held: o.heldAt(timeline, timeline.Allocations(tile), peak)}
}

// heldAt describes what a tile, which has these allocations, holds at one position of a timeline.
func (o *Observer) heldAt(timeline *memory.Timeline, allocations []memory.Allocation,
	position int) (all []profile.Held) {
	hadEarlierLife := map[*views.Variable]bool{}
	for _, a := range allocations {
		if a.Variable != nil && a.Variable.Origin.Recomputed && a.Last < position {
			hadEarlierLife[a.Variable] = true
		}
	}
	for _, a := range dataAt(allocations, position) {
		held := profile.Held{Here: a.Bytes, Buffer: a.IsBuffer()}
		if held.Buffer {
			s := timeline.Steps[position]
			buffers := s.Cost.Buffers
			held.Stored = profile.Stored{Place: o.Place(s), Name: s.Origin.Name(), Bytes: buffers.Sum(), Tiles: buffers.Count()}
			held.Working = s.Origin.Role == origin.Product
		} else {
			held.Stored = o.stored(a.Variable)
			held.Working = a.Variable.Origin.Role == origin.Product && held.LayoutKind == reason.KindPartials
			isResult := a.Category == memory.Temporaries && !a.Variable.Origin.Backward
			held.ForBackward = isResult && timeline.Steps[a.Last].Origin.Backward
			held.Recomputed, held.Stashed = a.Variable.Origin.Recomputed, a.Variable.Origin.Stashed
			held.MadeAgain = held.Recomputed && !held.Stashed && hadEarlierLife[a.Variable]
		}
		held.Category = string(a.Category)
		all = append(all, held)
	}
	return all
}

// moments sums up a tile's temporaries at each step of a timeline.
func (o *Observer) moments(timeline *memory.Timeline, allocations []memory.Allocation) []profile.Moment {
	// First each moment holds its difference from the one before.
	moments := make([]profile.Moment, len(timeline.Steps)+1)
	for _, a := range allocations {
		switch {
		case a.Category != memory.Temporaries:
		case a.IsBuffer():
			moments[a.First].Buffers = a.Bytes
		case a.Variable.Origin.Backward:
			moments[a.First].Gradients += a.Bytes
			moments[a.Last+1].Gradients -= a.Bytes
		default:
			moments[a.First].Results += a.Bytes
			moments[a.Last+1].Results -= a.Bytes
		}
	}
	for i, s := range timeline.Steps {
		moments[i].Place = o.Place(s)
		moments[i+1].Results += moments[i].Results
		moments[i+1].Gradients += moments[i].Gradients
	}
	return moments[:len(timeline.Steps)]
}
