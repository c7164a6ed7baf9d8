package explorer

import (
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

// addressMap is :map at the chosen moment, and then where the chosen tensor lies.
func (s *selection) addressMap(screen viz.Screen) text.Page {
	m := s.addresses()
	var page text.Page
	if s.now == wholeRun {
		page = screen.Addresses(s.data.Profile, m)
	} else {
		page = screen.AddressesAt(s.data.Profile, m, s.moments[s.now].position)
	}
	if s.tensor == nil {
		return page
	}
	where := text.Dim.Line("the chosen tensor is not here now")
	if at := slices.IndexFunc(m.Blocks, func(b profile.Block) bool {
		return s.isChosen(b.ID) && (s.now == wholeRun || b.LiveAt(s.moments[s.now].position))
	}); at >= 0 {
		b := m.Blocks[at]
		where = text.Join(s.tensorName(b.Stored),
			text.Normal.Linef(" is at %s, in bank %s", viz.AddressText(m, b.Address), viz.BanksText(m, b.Address, b.End())))
	}
	return append(page[:min(len(page), screen.Height-1)], text.Row{Line: where})
}
