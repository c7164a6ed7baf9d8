package core

import (
	"frepl/core/graph"
	"frepl/ipu/profile"
)

// TileMap is the addresses of what one tile holds.
func (e *Engine) TileMap(tile int, names []Named) (m profile.TileMap, err error) {
	err = graph.Caught(func() { m = observe(e.session.Live, names).TileMap(e.session.Live.CheckTile(tile)) })
	return m, err
}
