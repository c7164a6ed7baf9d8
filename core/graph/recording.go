package graph

import (
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// A body's function is called once, so what it does on the host happens once, and not as the body runs.
// This file refuses the host actions that would then silently mean something else.

// RequireOutsideBody fails while a body is being recorded.
func (g *Graph) RequireOutsideBody(fix string) {
	if !g.InMain() {
		fault.New("this would act once, while the body is being recorded, and not each time that the body runs").
			WithFix("%s", fix).Throw()
	}
}

// hostRead is the first look at a variable's data in the open bodies.
type hostRead struct {
	origin  origin.Origin
	version int // of the variable then
}

// hostReads has the variables that the host has read, for each open body.
type hostReads map[*Body]map[*views.Variable]hostRead

// NoteHostRead comes before the host reads a view. The open bodies must then leave its variables as they are.
func (g *Graph) NoteHostRead(view views.View) {
	reads := State[hostReads](g)
	for body := g.OpenBody; body.Parent != nil; body = body.Parent {
		if *reads == nil {
			*reads = hostReads{}
		}
		if (*reads)[body] == nil {
			(*reads)[body] = map[*views.Variable]hostRead{}
		}
		view.EachVariable(func(v *views.Variable) {
			first, known := (*reads)[body][v]
			if !known {
				(*reads)[body][v] = hostRead{g.Origin, v.Version}
			} else if first.version != v.Version {
				staleRead(v, g.Origin).Throw() // at once, since a JS loop may be waiting for the value to change
			}
		})
	}
}

// requireNoStaleRead fails if a body changes a variable that the host read while it was being recorded.
func (g *Graph) requireNoStaleRead(body *Body) {
	reads := (*State[hostReads](g))[body]
	if reads == nil {
		return
	}
	delete(*State[hostReads](g), body)
	for _, p := range body.Steps {
		p.EachUse(func(u ipu.Use) {
			if read, known := reads[u.Variable]; known && u.Write {
				staleRead(u.Variable, read.origin).WithNote("it is changed at %s", p.Origin.Source).Throw()
			}
		})
	}
}

func staleRead(v *views.Variable, at origin.Origin) *fault.Error {
	err := fault.New("the body changes %s, but this reads it only once, while the body is being recorded", v.Name).
		WithFix("use the tensor itself, with fr.if to branch on it and fr.print or fr.output to see it; " +
			"for its value at the start, read it before the body")
	err.At, err.Op = at.Source, at.Op
	return err
}
