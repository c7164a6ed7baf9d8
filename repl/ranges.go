package repl

import (
	"strconv"
	"strings"

	"frepl/internal/fault"
	"frepl/viz"
)

// screenWithin is the screen for a view of the tiles "A-B", which includes both ends, or of the one tile "A".
func (c *call) screenWithin(tiles string) (viz.Screen, error) {
	from, to, isRange := strings.Cut(tiles, "-")
	if !isRange {
		to = from
	}
	first, firstErr := strconv.Atoi(strings.TrimSpace(from))
	last, lastErr := strconv.Atoi(strings.TrimSpace(to))
	switch count := c.engine.Target().Tiles; {
	case firstErr != nil || lastErr != nil:
		return viz.Screen{},
			fault.New("%q is not a range of tiles", tiles).WithFix("write the first and the last, as in 0-3")
	case max(first, last) >= count:
		return viz.Screen{}, fault.New("there is no tile %d: the %d tiles are numbered 0 to %d", max(first, last),
			count, count-1)
	case first > last:
		return viz.Screen{}, fault.New("the range %s runs backwards", tiles).WithFix("write %d-%d", last, first)
	}
	return c.screen().Within(viz.TileRange{Begin: first, End: last + 1}), nil
}

// takeRange removes "@A-B" from the end of the argument, and gives the screen for those tiles, or else for all.
func (c *call) takeRange() (viz.Screen, error) {
	at := strings.LastIndexByte(c.arg, '@')
	// An @ that comes before a quote is inside a string, and one in a variable's name is a part of that.
	if at < 0 || strings.ContainsAny(c.arg[at:], "\"'`") || c.engine.Variable(c.arg) != nil {
		return c.screen(), nil
	}
	tiles := c.arg[at+1:]
	c.arg = strings.TrimSpace(c.arg[:at])
	return c.screenWithin(tiles)
}
