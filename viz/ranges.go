package viz

import (
	"fmt"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz/units"
)

// TileRange is the tiles from Begin up to, but without, End.
type TileRange struct{ Begin, End int }

// Len is the number of tiles.
func (r TileRange) Len() int { return r.End - r.Begin }

// String gives the first and the last tile, as a command takes them: "100-103".
func (r TileRange) String() string {
	if r.Len() == 1 {
		return fmt.Sprint(r.Begin)
	}
	return fmt.Sprintf("%d-%d", r.Begin, r.End-1)
}

// Within is the screen for views of some tiles only.
func (s Screen) Within(tiles TileRange) Screen {
	s.only = tiles
	return s
}

// inView is the tiles that the page is about.
func (p *page) inView(target profile.Target) TileRange {
	if p.only.Len() > 0 {
		return p.only
	}
	return TileRange{0, max(target.Tiles, 1)}
}

// tilesInView names them: "1,472 tiles", or "tiles 100-103".
func (p *page) tilesInView(target profile.Target) string {
	switch p.only.Len() {
	case 0:
		return units.Count(target.Tiles, "tile")
	case 1:
		return "tile " + p.only.String()
	}
	return "tiles " + p.only.String()
}

// masked is a figure for each tile, with zero for those that are not in view.
func (p *page) masked(perTile []int) []int {
	if p.only.Len() == 0 {
		return perTile
	}
	kept := make([]int, len(perTile))
	for tile := p.only.Begin; tile < min(p.only.End, len(kept)); tile++ {
		kept[tile] = perTile[tile]
	}
	return kept
}

// cut splits the range into pieces of a length. The last may be shorter.
func (r TileRange) cut(length int) (pieces []TileRange) {
	for begin := r.Begin; begin < r.End; begin += length {
		pieces = append(pieces, TileRange{begin, min(begin+length, r.End)})
	}
	return pieces
}

// byIPU splits the range where one IPU ends and the next begins.
func (r TileRange) byIPU(target profile.Target) (pieces []TileRange) {
	perIPU := tilesPerIPU(target)
	for begin := r.Begin; begin < r.End; begin = pieces[len(pieces)-1].End {
		pieces = append(pieces, TileRange{begin, min((begin/perIPU+1)*perIPU, r.End)})
	}
	return pieces
}

// bands splits the range into at most n pieces. Each is a part of one IPU, or else some whole IPUs.
func (r TileRange) bands(target profile.Target, n int) (bands []TileRange) {
	n = max(n, 1)
	if r.Len() <= n {
		return r.cut(1)
	}
	ipus := r.byIPU(target)
	if len(ipus) > n {
		for some := range slices.Chunk(ipus, ceilDiv(len(ipus), n)) {
			bands = append(bands, TileRange{some[0].Begin, some[len(some)-1].End})
		}
		return bands
	}
	for _, ipu := range ipus {
		bands = append(bands, ipu.cut(ceilDiv(ipu.Len(), n/len(ipus)))...)
	}
	return bands
}
