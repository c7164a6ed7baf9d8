package viz

import (
	"fmt"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

func tilesOver(p *profile.Profile) int {
	over := 0
	for _, bytes := range p.Memory.Needed() {
		if bytes > p.Target.BytesPerTile {
			over++
		}
	}
	return over
}

// modelError is how a close verdict states its doubt.
func modelError() string { return fmt.Sprintf("±%.0f%%", 100*profile.MemoryError) }

// Verdict says whether the graph fits, and whether that is within the model's error of going the other way.
func Verdict(p *profile.Profile) text.Line {
	over, isClose := tilesOver(p), p.IsClose()
	switch {
	case over > 0 && isClose:
		return text.Bad.Linef("DOES NOT FIT: %s just over (%s)", units.Count(over, "tile"), modelError())
	case over > 0:
		return text.Bad.Linef("DOES NOT FIT: %s over", units.Count(over, "tile"))
	case isClose:
		return text.Warning.Linef("fits, narrowly (%s)", modelError())
	}
	return text.Good.Line("fits")
}

// Doubt is the sentence for a verdict that a chip may not share. It is empty for a clear one.
func Doubt(p *profile.Profile) string {
	switch {
	case !p.IsClose():
		return ""
	case tilesOver(p) > 0:
		return "It is just over, by less than the model's error of " + modelError() + ": a chip may fit it."
	}
	return "It fits, narrowly, by less than the model's error of " + modelError() + ": a chip may not."
}
