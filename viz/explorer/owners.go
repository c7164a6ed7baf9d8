package explorer

import (
	"slices"

	"frepl/viz"
	"frepl/viz/text"
)

// look is how the elements of one tile are drawn.
type look struct {
	style  text.Style
	filler string
}

// ownerLooks gives each tile one look in a map of a tensor.
type ownerLooks struct {
	color bool
	given map[int]look
}

// of gives a tile its usual look, unless a neighbouring cell has that. There are only a few, so a map that samples
// every fifth tile could otherwise seem to have one owner.
func (o ownerLooks) of(tile int, neighbours ...look) look {
	if given, found := o.given[tile]; found {
		return given
	}
	number := tile
	for slices.Contains(neighbours, o.numbered(number)) {
		number++
	}
	o.given[tile] = o.numbered(number)
	return o.given[tile]
}

func (o ownerLooks) numbered(number int) look {
	if o.color {
		return look{viz.OwnerStyle(number), " "}
	}
	fillers := []string{"·", "░", ":", "▒", "˙"}
	return look{filler: fillers[number%len(fillers)]}
}
