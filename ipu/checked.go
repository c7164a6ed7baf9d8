package ipu

import (
	"fmt"
	"math"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// markDefined notes, in checked mode, whether a view's elements have values.
func (d *Device) markDefined(view View, replica int, defined bool) {
	if !d.Checked {
		return
	}
	if v := view.Variable(); v != nil && defined {
		if s := d.slot(v, replica); s.undefined == nil || view.Len() == v.Len {
			s.undefined = nil
			return
		}
	}
	view.Footprint().Runs(func(v *Variable, start, stride, count int) {
		s := d.slot(v, replica)
		if !defined {
			if d.writable(v, replica, false); s.undefined == nil {
				s.undefined = make([]bool, v.Len)
			}
		}
		if defined && stride == 1 && s.undefined != nil {
			clear(s.undefined[start:][:count])
			return
		}
		for i := 0; i < count && s.undefined != nil; i++ {
			s.undefined[start+i*stride] = !defined
		}
	})
}

// requireDefined stops checked mode at a read of memory that nothing has written. A negative tile means the owner.
func (d *Device) requireDefined(view View, replica, tile int) {
	if !d.Checked {
		return
	}
	if v := view.Variable(); v != nil && view.Len() > 0 {
		if d.readable(v, replica); d.slot(v, replica).undefined == nil {
			return
		}
	}
	view.Footprint().Runs(func(v *Variable, start, stride, count int) {
		d.readable(v, replica)
		undefined := d.slot(v, replica).undefined
		for i := 0; i < count && undefined != nil; i++ {
			if at := start + i*stride; undefined[at] {
				if tile < 0 {
					tile = v.Layout().TileOf(at)
				}
				fault.New("%s reads element %d of %s, which is undefined", d.tileName(tile, replica), at, v.Name).
					WithFix("write it first: nothing has since it was declared, or since its WriteUndef").Throw()
			}
		}
	})
}

// forgetDefined drops the marks of variables that are wholly defined again, so that reading them is quick.
func (d *Device) forgetDefined(s *Step) {
	for _, u := range s.Uses {
		for i := 0; u.Write && i < len(u.Variable.slots); i++ {
			if slot := &u.Variable.slots[i]; !slices.Contains(slot.undefined, true) {
				slot.undefined = nil
			}
		}
	}
}

func (d *Device) tileName(tile, replica int) string {
	if d.graph.Target.Replicas > 1 {
		return fmt.Sprintf("tile %d of replica %d", tile, replica)
	}
	return fmt.Sprintf("tile %d", tile)
}

// halfOverflow is the smallest magnitude that rounds to infinity in float16.
const halfOverflow = 65520

// checkResults checks each output of a vertex.
func (d *Device) checkResults(cs *ComputeSet, v *Vertex, call *VertexCall) {
	for i, view := range v.Out {
		if view.DType.IsFloat() && !cs.Exact {
			r := result{maker: cs.Codelets[v.Codelet].Name, view: view, words: call.Out[i], tile: v.Tile, replica: call.Replica, saturated: cs.Saturates}
			d.checkValues(r, func() bool { return cs.GivenNaN || anyNaN(v.In, call.In) })
		}
	}
}

// result is floats on their way to a view, before they are rounded.
type result struct {
	maker         string
	view          View
	words         []uint32
	tile, replica int  // that made them; a negative tile means each element's owner
	saturated     bool // they are rounded already, so ±65504 is an overflow
}

// checkValues stops at a NaN that the maker was not given, and at a float16 overflow.
func (d *Device) checkValues(r result, givenNaN func() bool) {
	values := kernel.Floats(r.words)
	describe := func(index int) string {
		variable, at := r.view.Locate(index)
		if r.tile < 0 {
			r.tile = variable.Layout().TileOf(at)
		}
		return fmt.Sprintf("on %s, in element %d of %s", d.tileName(r.tile, r.replica), at, variable.Name)
	}
	if at := kernel.FirstNaN(values); at >= 0 && !givenNaN() {
		fault.New("%s made a NaN from inputs that had none, %s", r.maker, describe(at)).Throw()
	}
	if r.view.DType != dtype.Float16 {
		return
	}
	for at, x := range values {
		if size := math.Abs(float64(x)); size >= halfOverflow && !math.IsInf(size, 0) || r.saturated && size == dtype.MaxHalf {
			fault.New("float16 overflow %s: %g is beyond ±%d", describe(at), x, dtype.MaxHalf).
				WithFix("scale the values down, or compute this in float32").Throw()
		}
	}
}

func anyNaN(views []View, fields [][]uint32) bool {
	for i, view := range views {
		if view.DType.IsFloat() && kernel.FirstNaN(kernel.Floats(fields[i])) >= 0 {
			return true
		}
	}
	return false
}

// audit follows every element that the vertices touch to its owner, without the shortcuts that
// measure takes, and requires the step's figures to be exactly what moves.
func (d *Device) audit(s *Step, vertices []Vertex) {
	byTile := slices.Clone(vertices)
	slices.SortStableFunc(byTile, func(a, b Vertex) int { return a.Tile - b.Tile })
	var in, out Phase
	for field := 0; slices.ContainsFunc(byTile, func(v Vertex) bool { return field < len(v.In) }); field++ {
		lastReceiver := map[*Variable][]int32{} // by element, counted from 1
		for _, v := range byTile {
			if field >= len(v.In) {
				continue
			}
			s.eachStretch(v.In[field], false, func(variable *Variable, owner, start, stride, count int) {
				if owner == v.Tile {
					return
				}
				if lastReceiver[variable] == nil {
					lastReceiver[variable] = make([]int32, variable.Len)
				}
				last, sent, received := lastReceiver[variable][start:], 0, 0
				for i := range count {
					if was := last[i*stride]; was != int32(v.Tile+1) {
						last[i*stride] = int32(v.Tile + 1)
						if received++; was == 0 {
							sent++
						}
					}
				}
				in.Sent.Add(owner, sent*variable.DType.Size())
				in.Received.Add(v.Tile, received*variable.DType.Size())
			})
		}
	}
	written := map[*Variable][]bool{}
	for _, v := range vertices {
		for _, view := range v.Out {
			s.eachStretch(view, true, func(variable *Variable, owner, start, stride, count int) {
				if written[variable] == nil {
					written[variable] = make([]bool, variable.Len)
				}
				marks := written[variable][start:]
				for i := range count {
					if marks[i*stride] {
						s.broken("two vertices write element %d of %s", start+i*stride, variable.Name)
					}
					marks[i*stride] = true
				}
				if owner != v.Tile {
					out.Sent.Add(v.Tile, count*variable.DType.Size())
					out.Received.Add(owner, count*variable.DType.Size())
				}
			})
		}
	}
	for _, u := range s.Uses {
		if u.Whole && slices.Contains(written[u.Variable], false) {
			s.broken("it leaves some of %s unwritten", u.Variable.Name)
		}
	}
	s.requireFigures(d.graph.Target, in, out)
}

// eachStretch visits a field by owner, and requires the step to have declared it, since liveness rests on that.
func (s *Step) eachStretch(view View, write bool, visit func(v *Variable, owner, start, stride, count int)) {
	var checked *Variable
	view.Footprint().Runs(func(v *Variable, start, stride, count int) {
		if v != checked && !slices.ContainsFunc(s.Uses, func(u Use) bool { return u.Variable == v && (write && u.Write || !write && u.Read) }) {
			s.broken("a vertex touches %s, which the step does not declare", v.Name)
		}
		checked = v
		v.Layout().Walk(start, stride, count, func(owner, start, count int) { visit(v, owner, start, stride, count) })
	})
}

func (s *Step) requireFigures(t *Target, in, out Phase) {
	planned := map[bool]Phase{}
	for _, p := range s.Cost.Phases {
		if p.Kind == profile.KindExchange {
			planned[p.Output] = p
		}
	}
	for tile := range t.Tiles {
		compare := func(what string, moved, counted layout.Vector) {
			if moved.At(tile) != counted.At(tile) {
				s.broken("tile %d %s %d bytes, but its figures say %d", tile, what, moved.At(tile), counted.At(tile))
			}
		}
		compare("receives inputs of", in.Received, planned[false].Received)
		compare("sends inputs of", in.Sent, planned[false].Sent)
		compare("receives results of", out.Received, planned[true].Received)
		compare("sends results of", out.Sent, planned[true].Sent)
		if need := in.Received.At(tile) + out.Sent.At(tile); !s.Set.IsCopy && need != s.Cost.Buffers.At(tile) {
			s.broken("tile %d needs buffers of %d bytes, but its figures say %d", tile, need, s.Cost.Buffers.At(tile))
		}
	}
}

func (s *Step) broken(format string, args ...any) {
	fault.New("internal error in step %s: %s", s.Origin.Name(), fmt.Sprintf(format, args...)).
		WithNote("this is a bug in frepl, not in your program").Throw()
}
