package inspect

import (
	"cmp"
	"slices"
	"strings"

	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/dtype"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// valuesLookedAt bounds the elements of one share that are read, since a broadcast can be vast.
const valuesLookedAt = 1 << 24

// Pause describes where a pass stands.
func (o *Observer) Pause(p *device.Pass) profile.Pause {
	pause := profile.Pause{Program: p.Program().Title(), Loops: p.Loops(), Failed: p.Failed()}
	pause.Number, pause.Cycles = p.Progress()
	if p.Step() == nil {
		return pause
	}
	pause.Step = new(o.Superstep(p.Step()))
	for _, u := range p.Step().Uses {
		if v := u.Variable; u.Write && !p.Failed() && v.Class != views.Remote && v.Class != views.Code {
			pause.Wrote = append(pause.Wrote, o.share(v.Whole(), nil))
		}
	}
	return pause
}

// share describes a view's elements on replica 0. For the variables in earlier, it gives those values instead.
func (o *Observer) share(view views.View, earlier map[*views.Variable][]uint32) profile.Share {
	var names []string
	hasData := !o.device.NoRun
	view.EachVariable(func(v *views.Variable) {
		hasData = hasData && o.device.HasData(v, 0) && v.Class != views.Code
		if !slices.Contains(names, o.name(v)) {
			names = append(names, o.name(v))
		}
	})
	s := profile.Share{Name: strings.Join(names, ", "), DType: view.DType.String(), Bytes: view.Len() * view.DType.Size()}
	if view.Repeats() {
		s.Bytes = view.TileBytes().Sum()
	}
	if !hasData || view.Len() > valuesLookedAt {
		return s
	}
	s.Values = func() []float64 {
		values := make([]float64, 0, view.Len())
		view.Runs(func(v *views.Variable, start, stride, count int) {
			array := dtype.Array{Memory: earlier[v]}
			if array.Memory == nil {
				array = o.device.Readable(v, 0)
			}
			for i := range count {
				values = append(values, view.DType.Number(array.Word(start+i*stride)))
			}
		})
		return values
	}
	return s
}

// TileStep describes one tile's part in the superstep at which a pass is paused, and what it holds now.
func (o *Observer) TileStep(p *device.Pass, tile int) profile.TileStep {
	t := profile.TileStep{Tile: tile, Holds: o.holds(p, tile)}
	s := p.Step()
	if s == nil {
		return t
	}
	for _, use := range s.Cost.Codelets {
		if n := use.Vertices.At(tile); n > 0 {
			t.Ran = append(t.Ran, profile.Vertices{Codelet: use.Name, Count: n})
		}
	}
	if s.Set == nil {
		return t
	}
	t.Received, t.Sent = o.exchanged(s, tile)
	var read, wrote fields
	for _, v := range s.Set.Vertices() {
		if v.Tile != tile {
			continue
		}
		for i, view := range v.In {
			read.add(v.Codelet, i, o.share(view, p.Overwritten()))
		}
		for i, view := range v.Out {
			if !p.Failed() {
				wrote.add(v.Codelet, i, o.share(view, nil))
			}
		}
	}
	t.Read, t.Wrote = read.joined(), wrote.joined()
	return t
}

// exchanged is what a tile receives and sends in one run of a step, by variable.
func (o *Observer) exchanged(s *ipu.Step, tile int) (got, gave []profile.Share) {
	received, sent := map[*views.Variable]*profile.Share{}, map[*views.Variable]*profile.Share{}
	o.graph.Transfers(s, func(of *views.Variable, from, to, bytes int) {
		shares, peer := received, from
		if from == tile {
			shares, peer = sent, to
		} else if to != tile {
			return
		}
		if shares[of] == nil {
			shares[of] = &profile.Share{Name: o.name(of), DType: of.DType.String()}
		}
		share := shares[of]
		if at, known := slices.BinarySearch(share.Peers, peer); !known {
			share.Peers = slices.Insert(share.Peers, at, peer)
		}
		if to == tile {
			share.Bytes += bytes
		}
	})
	for _, u := range s.Uses {
		if share := received[u.Variable]; share != nil {
			got = append(got, *share)
		}
		if share := sent[u.Variable]; share != nil {
			gave = append(gave, *share)
		}
	}
	return got, gave
}

// fields gathers the same field of a tile's vertices.
type fields struct {
	order []field
	parts map[field][]profile.Share
}

type field struct {
	codelet, index int
	tensor         string
}

func (f *fields) add(codelet, index int, part profile.Share) {
	if f.parts == nil {
		f.parts = map[field][]profile.Share{}
	}
	at := field{codelet, index, part.Name}
	if f.parts[at] == nil {
		f.order = append(f.order, at)
	}
	f.parts[at] = append(f.parts[at], part)
}

// joined has each field's parts end to end.
func (f *fields) joined() (shares []profile.Share) {
	for _, at := range f.order {
		parts := f.parts[at]
		whole := profile.Share{Name: at.tensor, DType: parts[0].DType}
		for _, part := range parts {
			whole.Bytes += part.Bytes
		}
		if !slices.ContainsFunc(parts, func(part profile.Share) bool { return part.Values == nil }) {
			whole.Values = func() (values []float64) {
				for _, part := range parts {
					if len(values) < valuesLookedAt {
						values = append(values, part.Values()...)
					}
				}
				return values
			}
		}
		shares = append(shares, whole)
	}
	return shares
}

// holds lists the tensors that are live on a tile at the pass's step.
// A step that is recomputed is taken at its first place.
func (o *Observer) holds(p *device.Pass, tile int) []profile.Share {
	timeline, position := o.memory.Timelines()[0], -1
	if own := o.memory.TimelineOf(p.Program()); own != nil {
		timeline, position = own, slices.Index(own.Steps, p.Step())
	}
	var held []*views.Variable
	for _, a := range dataAt(timeline.Allocations(tile), position) {
		if a.Variable != nil {
			held = append(held, a.Variable)
		}
	}
	used := map[*views.Variable]int{}
	if p.Step() != nil {
		for _, u := range p.Step().Uses {
			used[u.Variable] = 1
		}
	}
	slices.SortStableFunc(held, func(a, b *views.Variable) int {
		return cmp.Or(used[b]-used[a], b.BytesOn(tile)-a.BytesOn(tile))
	})
	shares := make([]profile.Share, len(held))
	for i, v := range held {
		shares[i] = o.share(v.Whole().On(v.Layout(), tile), nil)
	}
	return shares
}
