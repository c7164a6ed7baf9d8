package ipu

import (
	"cmp"
	"slices"
	"strings"

	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/profile"
)

// AsOperand is the kind of layout that a result takes from an operand.
const AsOperand = "as its operand"

// Observer turns steps and variables into plain data. It holds only until the graph next changes.
type Observer struct {
	graph *Graph
	// Names are what the user calls some variables, where that is not their own name.
	Names map[*Variable]string

	work    map[*Cost]*profile.Work
	sources map[fault.Source]string
	makers  map[*Variable]*Step
	leaders map[*Variable]*Variable
}

// Observe starts a look at the graph, which changes nothing in it.
func (g *Graph) Observe() *Observer {
	return &Observer{graph: g, Names: map[*Variable]string{}, work: map[*Cost]*profile.Work{}, sources: map[fault.Source]string{}, leaders: map[*Variable]*Variable{}}
}

func (o *Observer) place(at Origin) profile.Place {
	source, known := o.sources[at.Source]
	if !known {
		source = at.Source.String()
		o.sources[at.Source] = source
	}
	return profile.Place{Scope: at.Scope, Op: at.Op, Stage: at.Stage, Source: source, Call: at.Call, Backward: at.Backward}
}

func (o *Observer) name(v *Variable) string { return cmp.Or(o.Names[v], v.Name) }

func (o *Observer) stored(v *Variable) profile.Stored {
	s := profile.Stored{
		Place: o.place(v.Origin), ID: v.ID, Name: o.name(v), Category: "temporaries",
		DType: v.DType.String(), Shape: v.Shape, Bytes: v.Len * v.DType.Size(),
	}
	if s.Shape == nil && v.Len != 1 {
		s.Shape = []int{v.Len}
	}
	if v.Class == Constant {
		s.Category = "constants"
	} else if v.Class != Temporary && v.Class != Code {
		s.Category = "variables"
	}
	if l := v.Layout(); l != nil {
		leader := o.leader(v)
		s.Tiles, s.Layout, s.LayoutSource = len(l.Tiles()), leader.placement.Kind, leader.placement.ChosenAt.String()
		if leader != v && o.name(leader) != leader.Origin.Name() {
			s.LaidOutAs = o.name(leader)
		}
	}
	return s
}

// maker is the first step that writes a variable, or nil.
func (o *Observer) maker(v *Variable) *Step {
	if o.makers == nil {
		o.makers = map[*Variable]*Step{}
		for _, s := range slices.Backward(o.graph.steps) {
			for _, u := range s.Uses {
				if u.Write {
					o.makers[u.Variable] = s
				}
			}
		}
	}
	return o.makers[v]
}

// leader follows a layout back through the results that took it from an operand, to where it was chosen.
func (o *Observer) leader(v *Variable) *Variable {
	var followers []*Variable
	for o.leaders[v] == nil {
		followers = append(followers, v)
		if operand := o.followed(v); operand != nil {
			v = operand
		} else {
			o.leaders[v] = v
		}
	}
	for _, follower := range followers {
		o.leaders[follower] = o.leaders[v]
	}
	return o.leaders[v]
}

// followed is the operand that v lies beside, or nil if that cannot be told.
func (o *Observer) followed(v *Variable) *Variable {
	// An optimiser's state is laid out "as" its variable, which the same step reads.
	if !strings.HasPrefix(v.placement.Kind, "as ") || o.maker(v) == nil {
		return nil
	}
	var larger []*Variable // of which v may follow a slice
	for _, u := range o.maker(v).Uses {
		switch operand := u.Variable; {
		case !u.Read || operand.ID >= v.ID || operand.Len < v.Len || operand.Layout() == nil:
		case sameCounts(operand.Layout().Counts(), v.Layout().Counts()):
			return operand
		default:
			larger = append(larger, operand)
		}
	}
	if len(larger) == 1 {
		return larger[0]
	}
	return nil
}

func sameCounts(a, b layout.Vector) bool {
	return a.First == b.First && slices.Equal(a.Values, b.Values)
}

// Superstep describes one step.
func (o *Observer) Superstep(s *Step) profile.Superstep { return o.Tallied(Tally{s, s.Runs, s.Work}) }

func (o *Observer) plainSuperstep(s *Step) profile.Superstep {
	return profile.Superstep{
		Place: o.place(s.Origin), Work: o.workOf(s),
		Uses: func() []profile.Use {
			uses := make([]profile.Use, len(s.Uses))
			for i, u := range s.Uses {
				uses[i] = profile.Use{Stored: o.stored(u.Variable), Read: u.Read, Write: u.Write}
			}
			return uses
		},
		Transfers: func(visit func(id, from, to, bytes int)) {
			o.graph.Transfers(s, func(of *Variable, from, to, bytes int) { visit(of.ID, from, to, bytes) })
		},
	}
}

func (o *Observer) workOf(s *Step) *profile.Work {
	if known := o.work[s.Cost]; known != nil {
		return known
	}
	target := o.graph.Target
	w := &profile.Work{Cycles: s.Cost.Cycles, PeakFlops: target.peakFlops(dtype.Float32), Messages: s.Cost.ExchangeCode.Sum() / messageCodeBytes}
	if len(s.reads) > 0 {
		w.PeakFlops = target.peakFlops(s.reads[0].DType)
	}
	for _, p := range s.Cost.Phases {
		w.Phases = append(w.Phases, profile.Phase{
			Kind: p.Kind, Cycles: p.Cycles, Flops: p.Flops, Bytes: p.Bytes,
			Busy: profile.PerTile(p.Busy), Sent: profile.PerTile(p.Sent), Received: profile.PerTile(p.Received),
		})
	}
	needed := make([]int, target.Tiles)
	s.Cost.Buffers.AddTo(needed, 1)
	for _, u := range s.Uses {
		if l := u.Variable.Layout(); u.Write && l != nil {
			l.Counts().AddTo(needed, u.Variable.DType.Size())
		}
	}
	w.TileBytes, o.work[s.Cost] = slices.Max(needed), w
	return w
}

// peakFlops is what a tile's matrix unit does in a cycle: a multiply and an add for each of its
// columns, on four float16 inputs or one float32.
func (t *Target) peakFlops(of dtype.Type) int {
	if of == dtype.Float16 {
		return 8 * t.AMPColumns
	}
	return 2 * t.AMPColumns
}

// Schedule describes every step, and the order in which the programs have them.
func (o *Observer) Schedule() profile.Schedule {
	steps := o.graph.steps
	schedule, index := profile.Schedule{Steps: make([]profile.Superstep, len(steps))}, make(map[*Step]int, len(steps))
	for i, s := range steps {
		schedule.Steps[i], index[s] = o.Superstep(s), i
	}
	listed := make([]bool, len(steps))
	for _, t := range o.graph.model().timelines {
		for _, s := range t.steps {
			schedule.Order, listed[index[s]] = append(schedule.Order, index[s]), true
		}
	}
	for i := range steps {
		if !listed[i] {
			schedule.Order = append(schedule.Order, i)
		}
	}
	return schedule
}
