package viz

import (
	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// cost is cycles by kind, over all runs.
type cost struct{ sync, exchange, compute, link, host int }

func (c cost) total() int { return c.sync + c.exchange + c.compute + c.link + c.host }

func (c cost) plus(d cost) cost {
	return cost{c.sync + d.sync, c.exchange + d.exchange, c.compute + d.compute, c.link + d.link, c.host + d.host}
}

func (c *cost) add(kind profile.Kind, cycles int) {
	switch kind {
	case profile.KindSync:
		c.sync += cycles
	case profile.KindExchange:
		c.exchange += cycles
	case profile.KindLink:
		c.link += cycles
	case profile.KindHost:
		c.host += cycles
	default:
		c.compute += cycles
	}
}

func costPhrases(c cost) []text.Line {
	if c.total() == 0 {
		return []text.Line{text.Dim.Line("Nothing here has run yet.")}
	}
	phrases := []text.Line{text.Strong.Line(units.Count(c.total(), "cycle"))}
	add := func(style text.Style, name string, cycles int) {
		if cycles > 0 {
			phrases = append(phrases,
				text.Join(style.Line(name), text.Normal.Line(" "+units.Percent(cycles, c.total()))))
		}
	}
	add(computeStyle, "compute", c.compute)
	add(exchangeStyle, "exchange", c.exchange)
	add(syncStyle, "sync", c.sync)
	add(linkStyle, "link", c.link)
	add(hostStyle, "host", c.host)
	return phrases
}
