package viz

import (
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/viz/units"
)

// causesOf says what kinds of waste make up much of a peak, and the cure for each, the largest first.
func causesOf(p *profile.Profile, live profile.Liveness) []string {
	type cause struct {
		bytes    int
		sentence string
	}
	var causes []cause
	peak, tiles, capacity := at(p.Memory.Peak, live.Tile), max(p.Target.Tiles, 1), p.Target.BytesPerTile
	note := func(bytes int, format string, args ...any) {
		if 8*bytes >= peak {
			causes = append(causes, cause{bytes, fmt.Sprintf(format, args...)})
		}
	}
	// Whatever follows one choice of layout piles up together.
	const smallest, smallestPile = 1 << 10, 8 << 10 // less than this is not worth spreading
	for _, chosen := range groupBy(live.Held,
		func(h profile.Held) [2]string { return [2]string{h.Layout, h.LayoutSource} }) {
		chosen = slices.DeleteFunc(chosen, func(h profile.Held) bool {
			return h.Buffer || h.Here < smallest || h.Here < 3*h.Bytes/tiles && h.Here < h.Bytes
		})
		if piled := sharesOf(chosen); sumOf(piled, bytesHere) >= smallestPile && tiles > 1 {
			here, even := sumOf(piled, bytesHere), sumOf(piled, func(s share) int { return s.Bytes })/tiles
			note(here-even,
				"The layout chosen at %s piles %s here, with %s on %s. Spread evenly over all %s, it would take %s.",
				shortSource(piled[0].LayoutSource), units.Bytes(here), piled[0].name(),
				units.Count(piled[0].Tiles, "tile"), units.Exact(tiles), units.Bytes(even))
		}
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
	viewed := slices.DeleteFunc(sharesOf(live.Held), func(s share) bool {
		return s.LayoutKind != reason.KindForView || s.Category != "variables"
	})
	if len(viewed) > 0 && working > 0 {
		note(viewed[0].Here,
			"The view at %s made %s linear before an op could choose. "+
				"A %s rearranges such an operand on every run: see :exchange.",
			shortSource(viewed[0].LayoutSource), viewed[0].name(), product)
	}
	if 4*peak > capacity {
		note(kept, "%s is kept for backward: fr.recompute(() => …) makes it again instead.", units.Bytes(kept))
		note(working, "%s is one %s's working space: lower its availableMemoryProportion.",
			units.Bytes(working), product)
		code := overheadOn(p.Memory, live.Tile) - at(p.Memory.Categories.Stack, live.Tile)
		note(code, "%s is code and vertex state: fr.forN stores a repeated part only once.", units.Bytes(code))
	}
	if stored := spreadOf(p.Memory.Categories.Variables).total; stored > capacity*tiles {
		note(peak,
			"The variables alone are %s, and all the tiles hold %s. It takes float16, a remote fr.buffer, or more IPUs (--ipus, fr.onIpu).",
			units.Bytes(stored), units.Bytes(capacity*tiles))
	}
	largestFirst(causes, func(c cause) int { return c.bytes })
	sentences := make([]string, len(causes))
	for i, c := range causes {
		sentences[i] = c.sentence
	}
	return sentences
}
