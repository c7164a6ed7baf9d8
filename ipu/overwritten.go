package ipu

import (
	"slices"

	"frepl/ipu/layout"
	"frepl/ipu/views"
)

// All of a set's vertices read the values from before the step. What comes from another tile is a copy anyway.
// But an input that a vertex reads where it lies, while the step overwrites it there, must be copied aside first.

// mayOverwriteInputs is a quick test that is true of every set that needs such copies.
func (cs *ComputeSet) mayOverwriteInputs() bool {
	const mostPairs = 256 // beyond which the test would not be quick
	if len(cs.Reads)*len(cs.Writes) > mostPairs {
		isWritten, reads := cs.writtenVariables(), false
		for _, read := range cs.Reads {
			read.EachVariable(func(v *views.Variable) { reads = reads || isWritten[v] })
		}
		return reads
	}
	for _, write := range cs.Writes {
		for _, read := range cs.Reads {
			if read.MayOverlap(write) && (cs.InOut != nil || !read.Same(write) && read.Identity() != write.Identity()) {
				return true
			}
		}
	}
	return false
}

func (cs *ComputeSet) writtenVariables() map[*views.Variable]bool {
	isWritten := map[*views.Variable]bool{}
	for _, write := range cs.Writes {
		write.EachVariable(func(v *views.Variable) { isWritten[v] = true })
	}
	return isWritten
}

// updatesInPlace reports whether an input of a vertex is one that the vertex is meant to change where it lies.
func (cs *ComputeSet) updatesInPlace(v *Vertex, input int) bool {
	if cs.InOut != nil {
		return cs.InOut[v.Codelet][input]
	}
	identity := v.In[input].Identity()
	return slices.ContainsFunc(v.Out, func(out views.View) bool { return out.Identity() == identity })
}

// overwrittenInputs is the bytes that each tile must copy aside.
func (cs *ComputeSet) overwrittenInputs(vertices []Vertex) (bytes layout.Vector) {
	if !cs.mayOverwriteInputs() {
		return bytes
	}
	isWritten := cs.writtenVariables()
	var read, written views.Spans
	addLocal := func(to *views.Spans, view views.View, tile int) {
		view.Footprint().Runs(func(v *views.Variable, start, stride, count int) {
			if !isWritten[v] {
				return
			}
			v.Layout().Walk(start, stride, count, func(owner, start, count int) {
				// A copy has no buffers, so what it sends is as much at risk as what it keeps.
				if owner == tile || cs.IsCopy {
					to.Add(v, start, stride, count)
				}
			})
		})
	}
	for i := range vertices {
		for input, view := range vertices[i].In {
			mayBeWritten := false
			view.EachVariable(func(v *views.Variable) { mayBeWritten = mayBeWritten || isWritten[v] })
			if mayBeWritten && !cs.updatesInPlace(&vertices[i], input) {
				addLocal(&read, view, vertices[i].Tile)
			}
		}
	}
	for i := 0; i < len(vertices) && len(read) > 0; i++ {
		for _, view := range vertices[i].Out {
			addLocal(&written, view, vertices[i].Tile)
		}
	}
	read.Intersection(written).EachOwner(bytes.Add)
	return bytes
}
