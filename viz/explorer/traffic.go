package explorer

import (
	"cmp"
	"slices"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

// message is some bytes of one tensor that go from one tile to another.
type message struct{ tensor, from, to, bytes int }

// messages lists those of one run of the chosen superstep.
func (s *selection) messages() []message {
	step := s.step()
	if step == nil || step.Transfers == nil || step.Messages == 0 {
		return nil
	}
	return s.memo.messages.get(step.Index, func() []message {
		list := s.memo.messages.value[:0]
		step.Transfers(func(tensor, from, to, bytes int) {
			// A block of a matrix may be told of row by row.
			if last := len(list) - 1; last >= 0 && list[last] == (message{tensor, from, to, list[last].bytes}) {
				list[last].bytes += bytes
			} else {
				list = append(list, message{tensor, from, to, bytes})
			}
		})
		return list
	})
}

// flow is one tensor's traffic into or out of the chosen tile.
type flow struct {
	tensor profile.Stored
	bytes  int   // counted at each receiver
	tiles  []int // at the other end, ascending
}

// peers is who the chosen tile trades with in the chosen superstep.
type peers struct {
	in, out []flow
	roles   map[int]role // by tile
}

// role is what another tile is to the chosen one. It may be both.
type role uint8

const (
	sender role = 1 << iota
	receiver
)

func (s *selection) peers() peers {
	return s.memo.peers.get(tileAndMoment{s.tile, s.now}, func() peers {
		p := peers{roles: map[int]role{}}
		in, out := map[int]*flow{}, map[int]*flow{}
		add := func(flows map[int]*flow, m message, peer int, r role) {
			if flows[m.tensor] == nil {
				flows[m.tensor] = new(flow)
			}
			flows[m.tensor].bytes += m.bytes
			flows[m.tensor].tiles = append(flows[m.tensor].tiles, peer)
			p.roles[peer] |= r
		}
		for _, m := range s.messages() {
			if m.to == s.tile {
				add(in, m, m.from, sender)
			} else if m.from == s.tile {
				add(out, m, m.to, receiver)
			}
		}
		if len(p.roles) > 0 {
			uses := s.step().Uses()
			p.in, p.out = listFlows(in, uses), listFlows(out, uses)
		}
		return p
	})
}

// listFlows names the flows' tensors, and puts the largest first.
func listFlows(byTensor map[int]*flow, uses []profile.Use) (flows []flow) {
	for _, use := range uses {
		if f := byTensor[use.ID]; f != nil {
			slices.Sort(f.tiles)
			flows = append(flows, flow{use.Stored, f.bytes, slices.Compact(f.tiles)})
		}
	}
	slices.SortStableFunc(flows, func(a, b flow) int { return cmp.Compare(b.bytes, a.bytes) })
	return flows
}

// whyItMoves is what :exchange says of the chosen superstep.
func (s *selection) whyItMoves() []text.Line {
	messages := s.messages()
	if len(messages) == 0 {
		return nil
	}
	return s.memo.whyMoves.get(s.now, func() []text.Line {
		step := *s.step()
		step.Transfers = func(visit func(id, from, to, bytes int)) {
			for _, m := range messages {
				visit(m.tensor, m.from, m.to, m.bytes)
			}
		}
		return viz.WhyItMoves(s.target, step)
	})
}
