package inspect

import (
	"cmp"
	"slices"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/device"
	"frepl/ipu/memory"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// Observer turns steps and variables into plain data. It holds only until the graph next changes.
type Observer struct {
	// Names are what the user calls some variables, where that is not their own name.
	Names map[*views.Variable]string

	graph  *ipu.Graph
	device *device.Device
	memory *memory.Model

	work    map[*ipu.Cost]*profile.Work
	sources map[fault.Source]string
	calls   map[*ipu.Step][]ipu.StoredCall // see callsOf
	makers  map[*views.Variable]*ipu.Step
	leaders map[*views.Variable]*views.Variable // see leader
}

// Observe starts a closer look.
func (in *Inspector) Observe() *Observer {
	return &Observer{
		Names:   map[*views.Variable]string{},
		graph:   in.graph,
		device:  in.device,
		memory:  in.Memory,
		work:    map[*ipu.Cost]*profile.Work{},
		sources: map[fault.Source]string{},
		leaders: map[*views.Variable]*views.Variable{},
	}
}

// Place is where a step was made.
func (o *Observer) Place(s *ipu.Step) profile.Place { return o.place(s.Origin) }

func (o *Observer) place(at origin.Origin) profile.Place {
	return profile.Place{
		Scope: at.Scope, Op: at.Op, Stage: at.Stage,
		Source: o.sourceName(at.Source), Call: at.Call, Backward: at.Backward,
	}
}

func (o *Observer) sourceName(at fault.Source) string {
	name, known := o.sources[at]
	if !known {
		name = at.String()
		o.sources[at] = name
	}
	return name
}

func (o *Observer) name(v *views.Variable) string { return cmp.Or(o.Names[v], v.Name) }

func (o *Observer) stored(v *views.Variable) profile.Stored {
	s := profile.Stored{
		Place: o.place(v.Origin), ID: v.ID, Name: o.name(v), Category: "temporaries",
		DType: v.DType.String(), Shape: v.Shape, Bytes: v.Len * v.DType.Size(),
	}
	if s.Shape == nil && v.Len != 1 {
		s.Shape = []int{v.Len}
	}
	if v.Class == views.Constant {
		s.Category = "constants"
	} else if v.Class != views.Temporary && v.Class != views.Code {
		s.Category = "variables"
	}
	if l := v.Layout(); l != nil {
		leader := o.leader(v)
		s.Tiles = len(l.Tiles())
		s.Layout, s.LayoutSource = leader.Placement().Reason.Label, leader.Placement().ChosenAt.String()
		s.LayoutKind = leader.Placement().Reason.Kind
		if leader != v && o.name(leader) != leader.Origin.Name() {
			s.LaidOutAs = o.name(leader)
		}
	}
	return s
}

// maker is the first step that writes a variable, or nil.
func (o *Observer) maker(v *views.Variable) *ipu.Step {
	if o.makers == nil {
		o.makers = map[*views.Variable]*ipu.Step{}
		for _, s := range slices.Backward(o.graph.Steps()) {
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
func (o *Observer) leader(v *views.Variable) *views.Variable {
	var followers []*views.Variable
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
func (o *Observer) followed(v *views.Variable) *views.Variable {
	// An optimiser's state is laid out "as" its variable, which the same step reads.
	if v.Placement().Reason.Kind != reason.KindFollows || o.maker(v) == nil {
		return nil
	}
	var larger []*views.Variable // of which v may follow a slice
	for _, u := range o.maker(v).Uses {
		switch operand := u.Variable; {
		case !u.Read || operand.ID >= v.ID || operand.Len < v.Len || operand.Layout() == nil:
		case operand.Layout().Counts().Equal(v.Layout().Counts()):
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
