package viz

import (
	"fmt"
	"slices"
	"strings"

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
	causes := piles(live.Held, p.Target)
	note := func(bytes int, source, format string, args ...any) {
		causes = append(causes, Cause{Sentence: fmt.Sprintf(format, args...), Source: source, bytes: bytes})
	}
	matters := func(bytes int) bool { return 8*bytes >= peak }
	working, product := 0, ""
	for _, h := range live.Held {
		if h.Working && !h.ForBackward {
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
		causes = append(causes, keptForBackward(live.Held)...)
		note(working, "", "%s is one %s's working space: lower availableMemoryProportion, with fr.planning.",
			units.Bytes(working), product)
		code := overheadOn(p.Memory, live.Tile) - at(p.Memory.Categories.Stack, live.Tile)
		if matters(code) && repeatsSteps(p) {
			note(code, "", "%s is code and vertex state: fr.fn stores a repeated layer only once, and fr.forN a loop.",
				units.Bytes(code))
		}
	}
	if emptiest, spare := emptiestIPU(p); peak > capacity && 2*spare > capacity && emptiest != live.Tile/p.Target.TilesPerIPU {
		note(spare, "", "IPU %d has %s to spare on every tile: move layers there.", emptiest, units.Bytes(spare))
	}
	if stored := spreadOf(p.Memory.Categories.Variables).total; stored > capacity*tiles {
		note(peak, "",
			"The variables alone are %s, and all the tiles hold %s. It takes float16, a remote fr.buffer, or more IPUs (--ipus, fr.onIpu).",
			units.Bytes(stored), units.Bytes(capacity*tiles))
	}
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return !matters(c.bytes) })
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

// keptForBackward has a cause for each way in which forward results wait for their gradients. Each has its own cure.
func keptForBackward(held []profile.Held) []Cause {
	const (
		plain      = "%s is kept for backward: fr.recompute(() => …) makes it again instead."
		madeAgain  = "%s is what one recomputation makes again, all at once: cut it into several fr.recompute calls."
		checkpoint = "%s is what recomputation starts from, or cannot make again: " +
			"it takes a smaller batch, or more layers in each fr.recompute."
		stash      = "%s is stashed for the micro batches in flight: with recompute: true, a stage stashes only its input."
		leastStash = "%s is stashed checkpoints, for the micro batches in flight: " +
			"it takes a smaller micro batch, or fewer layers on the early IPUs."
	)
	sentenceFor := func(h profile.Held) string {
		switch {
		case h.Stashed && h.Recomputed:
			return leastStash
		case h.Stashed:
			return stash
		case h.MadeAgain:
			return madeAgain
		case h.Recomputed:
			return checkpoint
		}
		return plain
	}
	waiting := slices.DeleteFunc(slices.Clone(held), func(h profile.Held) bool { return !h.ForBackward && !h.Stashed })
	var causes []Cause
	for _, alike := range groupBy(waiting, sentenceFor) {
		bytes := sumOf(alike, func(h profile.Held) int { return h.Here })
		causes = append(causes, Cause{Sentence: fmt.Sprintf(sentenceFor(alike[0]), units.Bytes(bytes)), bytes: bytes})
	}
	return causes
}

// repeatsSteps reports whether most steps are written out several times for each IPU, so that sharing them would help.
func repeatsSteps(p *profile.Profile) bool {
	const several = 3
	type site struct{ source, name string }
	copies := map[site]int{}
	for _, step := range p.Steps {
		copies[site{step.Source, strings.TrimPrefix(strings.TrimPrefix(step.Name, step.Scope), "/")}]++
	}
	repeated := 0
	for _, n := range copies {
		if n >= several*ipusOf(p.Target) {
			repeated += n
		}
	}
	return 2*repeated > len(p.Steps)
}

// emptiestIPU is the one with the most bytes free on its fullest tile.
func emptiestIPU(p *profile.Profile) (index, spare int) {
	for i := range ipusOf(p.Target) {
		peaks := p.Memory.Peak[i*p.Target.TilesPerIPU : (i+1)*p.Target.TilesPerIPU]
		if free := p.Target.BytesPerTile - slices.Max(peaks); free > spare {
			index, spare = i, free
		}
	}
	return index, spare
}

// piles finds the layouts that put much more than its share on a tile. All that follows one layout piles up together,
// however small each tensor is. The share is of one IPU: spreading a tensor over several makes its ops cross the links.
func piles(held []profile.Held, target profile.Target) (causes []Cause) {
	const smallestPile = 8 << 10 // less than this is not worth spreading
	tiles, where := min(target.Tiles, target.TilesPerIPU), "all "
	if tiles < target.Tiles {
		where = "an IPU's "
	}
	choice := func(h profile.Held) [2]string { return [2]string{h.Layout, h.LayoutSource} }
	for _, chosen := range groupBy(held, choice) {
		piled := SharesOf(slices.DeleteFunc(chosen, func(h profile.Held) bool {
			return h.Buffer || h.Here*tiles < 3*h.Bytes && h.Here < h.Bytes
		}))
		here := sumOf(piled, bytesHere)
		if here < smallestPile || tiles <= 1 {
			continue
		}
		first, even := piled[0], sumOf(piled, func(s Share) int { return s.Bytes })/tiles
		name := first.name()
		if first.count() > 1 {
			name += " ×" + units.Exact(first.count())
		}
		sentence := fmt.Sprintf("The layout chosen at %s piles %s here, with %s on %s. Spread evenly over %s, it would take %s.",
			shortSource(first.LayoutSource), units.Bytes(here), name, units.Count(first.Tiles, "tile"),
			where+units.Exact(tiles), units.Bytes(even))
		causes = append(causes, Cause{Sentence: sentence, Source: first.LayoutSource, bytes: here - even})
	}
	return causes
}

// SavedCauses is what can be told of the fullest tile from a saved profile, which does not say what each tile holds.
func SavedCauses(p *profile.Profile) (causes []Cause) {
	peak := spreadOf(p.Memory.Peak)
	for _, v := range p.Variables {
		each := v.Bytes / max(v.Tiles, 1)
		isPiled := 8*each >= peak.most && 3*v.Tiles <= min(p.Target.Tiles, p.Target.TilesPerIPU)
		if isPiled && each <= at(p.Memory.Categories.Variables, peak.fullest) {
			sentence := fmt.Sprintf("The layout chosen at %s puts all %s of %s on %s.",
				shortSource(v.LayoutSource), units.Bytes(v.Bytes), v.Name, units.Count(v.Tiles, "tile"))
			causes = append(causes, Cause{Sentence: sentence, Source: v.LayoutSource, bytes: each})
		}
	}
	largestFirst(causes, func(c Cause) int { return c.bytes })
	return causes[:min(len(causes), 3)]
}
