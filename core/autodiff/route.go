package autodiff

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/views"
)

// Route is the part of a body's tape that gradients take from some roots. Finding it adds no step.
type Route struct {
	body  *graph.Body
	roots []*graph.Tensor
	// whole says that the route is for the gradient of a loop or function as a whole, so that every parameter counts.
	whole bool
	// throughViews says that it goes on through the views that were made outside the body.
	throughViews bool
	accumulation

	reached []*graph.Tensor // each before those that it was made from
	remakes map[*graph.Region][]*ipu.Program

	// Ends lists the tensors at which the route stops: variables, parameters, and results from outside the body.
	Ends []*graph.Tensor
	// Reads lists the storage whose values from the forward pass the gradients need.
	Reads []*views.Variable
	// Refusal, if not nil, is why the route cannot be followed. It matters only once a gradient is asked for.
	Refusal *fault.Error
}

// RouteThrough finds the route from the results of the open body. It stays good after the body is closed.
func RouteThrough(g *graph.Graph, results []*graph.Tensor) *Route {
	return (&Route{body: g.OpenBody, roots: results, whole: true}).find()
}

// RouteThroughViews is RouteThrough for gradients that no backward outside the body will take further.
func RouteThroughViews(g *graph.Graph, results []*graph.Tensor) *Route {
	return (&Route{body: g.OpenBody, roots: results, throughViews: true}).find()
}

func (r *Route) find() *Route {
	r.reach()
	r.Refusal = fault.Catch(r.check)
	r.planReads()
	return r
}

// OuterEnds lists the Ends that were not made in the body.
func (r *Route) OuterEnds() []*graph.Tensor {
	return slices.DeleteFunc(slices.Clone(r.Ends), func(t *graph.Tensor) bool { return t.Body == r.body })
}

// From is the part of the route that starts from some of its roots.
func (r *Route) From(roots []*graph.Tensor) *Route {
	part := *r
	part.roots, part.reached, part.Ends = roots, nil, nil
	part.reach()
	return &part
}

// Reaches lists the places, among some ends, of those that one root's gradient reaches.
func (r *Route) Reaches(root *graph.Tensor, ends []*graph.Tensor) []int {
	reached := map[*graph.Tensor]bool{}
	for _, t := range r.From([]*graph.Tensor{root}).Ends {
		reached[t] = true
	}
	var places []int
	for i, t := range ends {
		if reached[t] {
			places = append(places, i)
		}
	}
	return places
}

// Toward is the part of the route that leads to some of its ends.
func (r *Route) Toward(ends []*graph.Tensor) *Route {
	leads := map[*graph.Tensor]bool{}
	for _, t := range ends {
		leads[t] = true
	}
	for _, t := range slices.Backward(r.reached) {
		leads[t] = leads[t] || slices.ContainsFunc(r.edges(t), func(e graph.Edge) bool { return leads[e.Input] })
	}
	part := *r
	part.reached = slices.DeleteFunc(slices.Clone(r.reached), func(t *graph.Tensor) bool { return !leads[t] })
	return &part
}

func (r *Route) wants(t *graph.Tensor) bool { return t.RequiresGrad || r.whole && t.FromParameter }

// edges are those that the route follows. It stops at tensors from outside the body, but a backward in the
// body goes through their views, to give the tensors behind them all their shares.
func (r *Route) edges(t *graph.Tensor) []graph.Edge {
	if t.Tape == nil {
		return nil
	}
	edges := t.Tape.Edges
	if t.Body != r.body && (!r.throughViews || !isView(t)) {
		return nil
	}
	if t.FromParameter && !r.whole {
		return slices.DeleteFunc(slices.Clone(edges), func(e graph.Edge) bool { return !e.Input.RequiresGrad })
	}
	return edges
}

func isView(t *graph.Tensor) bool {
	return !slices.ContainsFunc(t.Tape.Edges, func(e graph.Edge) bool { return !e.IsView })
}

func (r *Route) reach() {
	seen := map[*graph.Tensor]bool{}
	add := func(t *graph.Tensor) {
		if !seen[t] && r.wants(t) {
			seen[t] = true
			r.reached = append(r.reached, t)
		}
	}
	for _, root := range r.roots {
		add(root)
	}
	for i := 0; i < len(r.reached); i++ {
		t := r.reached[i]
		if jointOf(t) != nil {
			continue // each of its results brings its own sources
		}
		edges := r.edges(t)
		for _, e := range edges {
			add(e.Input)
			if joint := jointOf(e.Input); joint != nil {
				for _, source := range joint.Sources[e.Begin] {
					add(source)
				}
			}
		}
		if len(edges) == 0 {
			r.Ends = append(r.Ends, t)
		}
	}
	slices.SortFunc(r.reached, func(a, b *graph.Tensor) int { return b.Order - a.Order })
}

func jointOf(t *graph.Tensor) *graph.Joint {
	if t.Tape == nil {
		return nil
	}
	return t.Tape.Joint
}

// needs lists the values that t's gradient reads.
func (r *Route) needs(t *graph.Tensor) []graph.NeededValue {
	edges := r.edges(t)
	if len(edges) > 0 && t.Tape.Joint != nil {
		return t.Tape.Joint.Needs
	}
	var needs []graph.NeededValue
	for _, e := range edges {
		needs = append(needs, e.Needs...)
	}
	return needs
}

// check fails if a write in place has changed a result before it was read, or a value that a gradient needs.
func (r *Route) check() {
	readAt := map[*graph.Tensor]int{} // the order of a tensor's last reader, through any views
	for _, root := range r.roots {
		readAt[root] = math.MaxInt
	}
	for _, t := range r.reached {
		edges := r.edges(t)
		if len(edges) == 0 {
			continue
		}
		t.RequireUnchanged(r.needs(t))
		if t.Tape.Joint == nil && !isView(t) {
			t.RequireNotOverwritten(readAt[t])
		}
		for _, e := range edges {
			reader := t.Order
			if e.IsView {
				reader = readAt[t]
			}
			readAt[e.Input] = max(readAt[e.Input], reader)
		}
	}
}

// planReads finds what each fr.recompute must make again, and what must be left from the forward pass.
func (r *Route) planReads() {
	reads := map[*views.Variable]bool{}
	byRegion := map[*graph.Region]map[*views.Variable]bool{}
	for _, t := range r.reached {
		for _, need := range r.needs(t) {
			into := reads
			if region := t.Tape.Region; region != nil && region.Body == r.body {
				if byRegion[region] == nil {
					byRegion[region] = map[*views.Variable]bool{}
				}
				into = byRegion[region]
			}
			need.Tensor.View.EachVariable(func(v *views.Variable) { into[v] = true })
		}
	}
	r.remakes = map[*graph.Region][]*ipu.Program{}
	for region, needed := range byRegion {
		r.remakes[region] = region.Remake(needed, nil)
		maps.Copy(reads, needed)
	}
	r.Reads = slices.SortedFunc(maps.Keys(reads), func(a, b *views.Variable) int { return cmp.Compare(a.ID, b.ID) })
}
