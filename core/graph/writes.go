package graph

import (
	"slices"

	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// This file is what a program's writes mean to the tape. They count when the program is emitted or run, and in
// a body only until the body ends, because recording runs nothing.

// stepNote is what the tape must know of a step besides the variables that it writes.
type stepNote struct {
	assignments []Assignment
	gradientsOf []*Tensor     // the step ends a backward that reached these
	backward    origin.Origin // that call
}

// Assignment is a write, off the tape, of values that came from other tensors.
type Assignment struct {
	targets []*views.Variable
	paths   []lostPath
	// copied are the variables that the values are taken from directly. What they have lost is looked up when
	// the step is emitted.
	copied []*views.Variable
}

// NewAssignment describes a write into targets of values that depend on all the sources.
func NewAssignment(targets, sources []*Tensor) Assignment {
	var a Assignment
	written, copied := map[*views.Variable]bool{}, map[*views.Variable]bool{}
	for _, t := range targets {
		if t.DType().IsFloat() {
			a.targets = appendNew(a.targets, written, t)
		}
	}
	seen := map[*Tensor]bool{}
	for _, t := range sources {
		if seen[t] || t.IsImmediate() || len(a.targets) == 0 {
			continue
		}
		seen[t] = true
		a.paths = joinLostPaths(a.paths, t.sourcePaths())
		if t.attachment != detached {
			a.copied = appendNew(a.copied, copied, t)
		}
	}
	return a
}

// NewCopyBack describes a copy of a function's parameter back to its argument, which loses only what the parameter has.
func NewCopyBack(argument, parameter *Tensor) Assignment {
	a := NewAssignment([]*Tensor{argument}, nil)
	a.copied = []*views.Variable{parameter.View.Variable()}
	return a
}

func appendNew(list []*views.Variable, listed map[*views.Variable]bool, t *Tensor) []*views.Variable {
	t.View.EachVariable(func(v *views.Variable) {
		if !listed[v] {
			listed[v] = true
			list = append(list, v)
		}
	})
	return list
}

// NoteAssignments says what the step of a program that has not been emitted writes from what. It returns p.
func (g *Graph) NoteAssignments(p *ipu.Program, assignments ...Assignment) *ipu.Program {
	note := g.notes[p.Step]
	note.assignments = assignments
	setEntry(g, &g.notes, p.Step, note)
	return p
}

// NoteMerged says that the step of a program makes the assignments of some others.
func (g *Graph) NoteMerged(p *ipu.Program, parts []*ipu.Program) {
	var assignments []Assignment
	for _, part := range parts {
		assignments = append(assignments, g.notes[part.Step].assignments...)
	}
	g.NoteAssignments(p, assignments...)
}

// Assign calls emit, whose last step must write target in place, from source.
func (g *Graph) Assign(target, source *Tensor, emit func()) {
	if g.OffTape {
		emit()
		return
	}
	a, steps := NewAssignment([]*Tensor{target}, []*Tensor{source}), len(g.Steps())
	emit()
	if len(g.Steps()) == steps {
		return
	}
	a.paths = currentPaths(a.paths) // an update has ended the paths to the target itself
	last := g.Steps()[len(g.Steps())-1]
	if len(a.paths) > 0 || !g.InMain() {
		setEntry(g, &g.notes, last, stepNote{assignments: []Assignment{a}})
	}
	g.addLostPaths(a.targets, g.pathsLostBy(a, last))
}

// NoteBackward says that the last step ends a backward in a body, which reached some tensors from outside it.
func (g *Graph) NoteBackward(reached []*Tensor) {
	setEntry(g, &g.notes, g.Steps()[len(g.Steps())-1], stepNote{gradientsOf: reached, backward: g.Origin})
}

// Write is a step that writes, and whether it is sure to run when its program does.
type Write struct {
	step    *ipu.Step
	certain bool
}

func eachWrite(p *ipu.Program, certain bool, visit func(Write)) {
	runsChildren := p.Step == nil && (p.Type != ipu.Repeat || p.Count > 0)
	for _, child := range p.Children {
		eachWrite(child, certain && runsChildren, visit)
	}
	if p.Step != nil {
		visit(Write{p.Step, certain})
	}
}

// OuterWrites lists the steps of a program that change anything outside it, for NoteRun.
func (g *Graph) OuterWrites(p *ipu.Program) []Write {
	var writes []Write
	eachWrite(p, true, func(w Write) {
		_, noted := g.notes[w.step]
		if noted || slices.ContainsFunc(w.step.Uses, writesOutside) {
			writes = append(writes, w)
		}
	})
	return writes
}

// writesOutside relies on a body's own results having the version 0, as nothing outside has seen them written.
func writesOutside(u ipu.Use) bool {
	return u.Write && (u.Variable.Class != views.Temporary || u.Variable.Version > 0)
}

// NoteRun tells the tape that a program runs on its own.
func (g *Graph) NoteRun(writes []Write) {
	for _, w := range writes {
		g.noteStep(w)
	}
}

func (g *Graph) noteStep(w Write) {
	note := g.notes[w.step]
	lost := make([][]lostPath, len(note.assignments))
	for i, a := range note.assignments {
		lost[i] = g.pathsLostBy(a, w.step)
	}
	for _, u := range w.step.Uses {
		if u.Write {
			g.noteOverwrite(u.Variable, w.step.Origin)
			g.NoteWrite(u.Variable, w.certain && u.Defines())
		}
	}
	for i, a := range note.assignments {
		g.addLostPaths(a.targets, lost[i])
	}
	for _, t := range note.gradientsOf {
		if earlier, noted := g.OpenBody.LaterBackward[t]; !noted || earlier.Call != note.backward.Call {
			setEntry(g, &g.OpenBody.LaterBackward, t, note.backward)
		}
	}
}

// pathsLostBy lists the paths of an assignment whose step runs now.
func (g *Graph) pathsLostBy(a Assignment, step *ipu.Step) []lostPath {
	var paths []lostPath
	for _, p := range a.paths {
		if t := p.to.Value(); t != nil {
			p.version = t.version()
			if p.write == nil {
				p.write = &step.Origin
			}
			paths = append(paths, p)
		}
	}
	paths = g.throughParameters(paths)
	for _, v := range a.copied {
		paths = joinLostPaths(paths, g.lostIn(v))
	}
	return paths
}

func (g *Graph) addLostPaths(targets []*views.Variable, paths []lostPath) {
	paths = currentPaths(paths)
	if len(paths) == 0 {
		return
	}
	g.hasLostPaths = true
	for _, v := range targets {
		setEntry(g, &g.OpenBody.lost, v, joinLostPaths(g.lostIn(v), paths))
	}
}

// overwrite is the first write into a result by another call than the one that made it.
type overwrite struct {
	origin origin.Origin
	order  int // of the last tensor before it
}

func (g *Graph) noteOverwrite(v *views.Variable, by origin.Origin) {
	if v.Class != views.Temporary || v.Version == 0 || by.Call == v.Origin.Call {
		return
	}
	if _, known := g.OpenBody.overwritten[v]; !known {
		setEntry(g, &g.OpenBody.overwritten, v, overwrite{by, g.tensors})
	}
}

// NoteWrite tells the tape that a variable's old value is gone; if whole, all of it.
func (g *Graph) NoteWrite(v *views.Variable, whole bool) {
	body := g.OpenBody
	if _, known := body.versionsBefore[v]; !known && !g.InMain() {
		body.versionsBefore[v] = v.Version
	}
	if v.Version == 0 && v.Class == views.Temporary {
		v.Version = 1 // its first write can only be undone along with it
		return
	}
	ipu.Set(g.Graph, &v.Version, v.Version+1)
	if whole && g.hasLostPaths && len(g.lostIn(v)) > 0 {
		setEntry(g, &body.lost, v, nil)
	}
}

// setEntry sets a key of a map, which may be nil, in a way that undoing takes back.
func setEntry[K comparable, V any](g *Graph, entries *map[K]V, k K, value V) {
	if *entries == nil {
		*entries = map[K]V{}
	}
	m := *entries
	old, had := m[k]
	m[k] = value
	g.OnUndo(func() {
		if had {
			m[k] = old
		} else {
			delete(m, k)
		}
	})
}
