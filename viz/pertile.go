package viz

import (
	"fmt"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// spread sums up a quantity over tiles.
type spread struct {
	total, used    int // used is the number of tiles that have any
	least, most    int // least is among the used tiles
	fullest, equal int // the first tile with the most, and how many have as much
}

func spreadOf(perTile []int) spread {
	var s spread
	for tile, n := range perTile {
		if n <= 0 {
			continue
		}
		s.total += n
		if s.used++; s.used == 1 || n < s.least {
			s.least = n
		}
		if n > s.most {
			s.most, s.fullest, s.equal = n, tile, 0
		}
		if n == s.most {
			s.equal++
		}
	}
	return s
}

// at reads a per-tile slice that may be missing, as in an empty or a hand-edited profile.
func at(perTile []int, tile int) int {
	if tile < 0 || tile >= len(perTile) {
		return 0
	}
	return perTile[tile]
}

// fullestOf is the first tile in a range that has the most.
func fullestOf(perTile []int, begin, end int) int {
	fullest := begin
	for tile := begin; tile < end; tile++ {
		if at(perTile, tile) > at(perTile, fullest) {
			fullest = tile
		}
	}
	return fullest
}

func tilesPerIPU(t profile.Target) int {
	if t.TilesPerIPU <= 0 {
		return max(t.Tiles, 1)
	}
	return t.TilesPerIPU
}

// ipusOf is the number of IPUs in one replica.
func ipusOf(t profile.Target) int { return ceilDiv(t.Tiles, tilesPerIPU(t)) }

// TileName never has a comma, so that it can be typed into a command.
func TileName(tile int, target profile.Target) string {
	if ipusOf(target) > 1 {
		return fmt.Sprintf("tile %d (IPU %d)", tile, tile/tilesPerIPU(target))
	}
	return fmt.Sprintf("tile %d", tile)
}

func fullestTile(s spread, target profile.Target) text.Line {
	return text.Join(text.Dim.Line("fullest "), text.Strong.Line(TileName(s.fullest, target)),
		text.Normal.Line(": "+units.Bytes(s.most)))
}

// Fullness sets a tile's bytes against its capacity.
func Fullness(bytes, capacity int) text.Line {
	if bytes > capacity {
		return text.Bad.Linef("%s OVER %s", units.Bytes(bytes-capacity), units.Bytes(capacity))
	}
	return text.Normal.Linef("%s of %s", units.Percent(bytes, capacity), units.Bytes(capacity))
}

// replicaNote says that the one replica that is drawn stands for all.
func replicaNote(target profile.Target) text.Line {
	switch {
	case target.Replicas <= 1:
		return nil
	case ipusOf(target) > 1:
		return text.Dim.Linef("%d replicas' IPUs: same layout", target.Replicas)
	}
	return text.Dim.Linef("%d replicas: same layout", target.Replicas)
}
