package viz

import (
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/viz/units"
)

// Cause is a kind of waste that makes up much of a tile's peak.
type Cause struct {
	Sentence string `json:"sentence"` // with the cure
	Source   string `json:"source"`   // the line to change, if one line is to blame
	bytes    int
}

// Causes explains a tile's peak, the largest cause first.
func Causes(p *profile.Profile, live profile.Liveness) []Cause {
	peak, tiles, capacity := at(p.Memory.Peak, live.Tile), max(p.Target.Tiles, 1), p.Target.BytesPerTile
	causes := piles(live.Held, tiles)
	note := func(bytes int, source, format string, args ...any) {
		causes = append(causes, Cause{Sentence: fmt.Sprintf(format, args...), Source: source, bytes: bytes})
	}
	kept, working, product := 0, 0, ""
	for _, h := range live.Held {
		if h.ForBackward {
			kept += h.Here
		} else if h.Working {
			working += h.Here
			product = h.Op
		}
	}
	viewed := slices.DeleteFunc(SharesOf(live.Held), func(s Share) bool {
		return s.LayoutKind != reason.KindForView || s.Category != "variables"
	})
	if len(viewed) > 0 && working > 0 {
		note(viewed[0].Here, viewed[0].LayoutSource,
			"The view at %s made %s linear before an op could choose. "+
				"A %s rearranges such an operand on every run: see :exchange.",
			shortSource(viewed[0].LayoutSource), viewed[0].name(), product)
	}
	if 4*peak > capacity {
		note(kept, "", "%s is kept for backward: fr.recompute(() => …) makes it again instead.", units.Bytes(kept))
		note(working, "", "%s is one %s's working space: lower availableMemoryProportion, with fr.planning.",
			units.Bytes(working), product)
		code := overheadOn(p.Memory, live.Tile) - at(p.Memory.Categories.Stack, live.Tile)
		note(code, "", "%s is code and vertex state: fr.fn stores a repeated layer only once, and fr.forN a loop.", units.Bytes(code))
	}
	if stored := spreadOf(p.Memory.Categories.Variables).total; stored > capacity*tiles {
		note(peak, "",
			"The variables alone are %s, and all the tiles hold %s. It takes float16, a remote fr.buffer, or more IPUs (--ipus, fr.onIpu).",
			units.Bytes(stored), units.Bytes(capacity*tiles))
	}
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return 8*c.bytes < peak })
	largestFirst(causes, func(c Cause) int { return c.bytes })
	return causes
}

// WithObstacle puts a tile's Obstacle, if it has one, before its other causes.
func WithObstacle(causes []Cause, m profile.TileMap, peak int) []Cause {
	if obstacle := Obstacle(m, peak); obstacle != "" {
		sentence := "With gaps it needs " + units.Bytes(m.Allocated) + ". " + obstacle
		return append([]Cause{{Sentence: sentence}}, causes...)
	}
	return causes
}

// piles finds the layouts that put much more than its share on a tile. All that follows one layout piles up together.
func piles(held []profile.Held, tiles int) (causes []Cause) {
	const smallest, smallestPile = 1 << 10, 8 << 10 // less than this is not worth spreading
	for _, chosen := range groupBy(held,
		func(h profile.Held) [2]string { return [2]string{h.Layout, h.LayoutSource} }) {
		piled := SharesOf(slices.DeleteFunc(chosen, func(h profile.Held) bool {
			return h.Buffer || h.Here < smallest || h.Here < 3*h.Bytes/tiles && h.Here < h.Bytes
		}))
		here := sumOf(piled, bytesHere)
		if here < smallestPile || tiles == 1 {
			continue
		}
		first, even := piled[0], sumOf(piled, func(s Share) int { return s.Bytes })/tiles
		sentence := fmt.Sprintf("The layout chosen at %s piles %s here, with %s on %s. Spread evenly over all %s, it would take %s.",
			shortSource(first.LayoutSource), units.Bytes(here), first.name(), units.Count(first.Tiles, "tile"),
			units.Exact(tiles), units.Bytes(even))
		causes = append(causes, Cause{Sentence: sentence, Source: first.LayoutSource, bytes: here - even})
	}
	return causes
}

// SavedCauses is what can be told of the fullest tile from a saved profile, which does not say what each tile holds.
func SavedCauses(p *profile.Profile) (causes []Cause) {
	peak := spreadOf(p.Memory.Peak)
	for _, v := range p.Variables {
		each := v.Bytes / max(v.Tiles, 1)
		isPiled := 8*each >= peak.most && 3*v.Tiles <= p.Target.Tiles
		if isPiled && each <= at(p.Memory.Categories.Variables, peak.fullest) {
			sentence := fmt.Sprintf("The layout chosen at %s puts all %s of %s on %s.",
				shortSource(v.LayoutSource), units.Bytes(v.Bytes), v.Name, units.Count(v.Tiles, "tile"))
			causes = append(causes, Cause{Sentence: sentence, Source: v.LayoutSource, bytes: each})
		}
	}
	largestFirst(causes, func(c Cause) int { return c.bytes })
	return causes[:min(len(causes), 3)]
}
