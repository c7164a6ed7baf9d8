package pipeline

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/core/program"
	"frepl/ipu"
	"frepl/ipu/layout"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
	"frepl/ipu/views"
)

// stage is the user's stages that follow each other on one IPU.
type stage struct {
	*builder
	index  int // among the builder's
	number int // of its first run among the user's stages
	ipu    int
	runs   []StageFunc

	// Its own variables are those made after the first of these, up to the second.
	before, until int
	steps         []*ipu.Program // the user's
	spans         []span         // of steps, for each run
	staging       program.Staging

	// A backward phase overwrites the parameters and the results with an earlier micro batch's. So what is on its
	// way between two stages lies apart from those, in an outbox and then in an inbox.
	inbox, parameters, results, outbox []*graph.Tensor

	route *autodiff.Route
	lost  map[*graph.Tensor]origin.Origin
	// The same boxes for the gradients. An entry is nil for a tensor that has none.
	gradInbox, gradOutbox []*graph.Tensor
	backward              []*ipu.Program
	stash                 []*ipu.Program // at the end of the forward phase
}

func (s *stage) isLast() bool { return s.index == len(s.stages)-1 }

func (s *stage) name() string { return fmt.Sprintf("stage %d", s.number) }

// span names all the user's stages that it stands for.
func (s *stage) span() string {
	if len(s.runs) == 1 {
		return s.name()
	}
	return fmt.Sprintf("stages %d–%d", s.number, s.number+len(s.runs)-1)
}

func (s *stage) owns(v *views.Variable) bool {
	return v.Class == views.Temporary && s.before < v.ID && v.ID <= s.until
}

// enter puts what is made from now on on the stage's tiles.
func (s *stage) enter() (leave func()) {
	compute, _ := s.tilesOf(s.ipu)
	return graph.Swap(&s.g.Tiles, compute)
}

// record takes what the stage before returned, and returns what this one does.
func (s *stage) record(handed api.Nested) api.Nested {
	g := s.g
	defer s.enter()()
	if s.index > 0 {
		s.inbox = s.mirrorAll(s.stages[s.index-1].outbox, "inbox")
	}
	s.before = g.LastVariable()
	s.steps = g.RecordSteps(func() {
		g.OpenBody.KeepsTape = s.trains() && !s.isLast()
		if _, io := s.tilesOf(s.ipu); io.Len() > 0 {
			defer s.staging.Begin(g, io)()
		}
		s.receive()
		handed = s.run(graph.WithTensors(handed, s.parameters))
		s.results = graph.TensorsIn(handed)
		for _, t := range s.results {
			t.Use()
		}
		s.until = g.LastVariable()
		if s.trains() {
			s.findRoute()
		}
		if s.trains() && s.isLast() {
			s.backFromLoss()
		}
	})
	if !s.isLast() {
		s.outbox = s.boxesFor(s.results, "outbox")
	}
	return handed
}

// receive makes the parameters, and fills them from the inbox.
func (s *stage) receive() {
	g := s.g
	defer g.Stage("receive")()
	var copies lower.Copies
	for i, box := range s.inbox {
		storage := lower.ResultBeside(g, box.DType(), box.Shape(), box)
		parameter := g.NewTensor(storage.View)
		parameter.RequiresGrad = s.stages[s.index-1].results[i].RequiresGrad
		s.parameters = append(s.parameters, parameter)
		copies.Add(box.View, parameter.View)
	}
	for _, p := range copies.Programs(g) {
		g.Emit(p)
	}
}

func (s *stage) run(given api.Opaque) (returned api.Nested) {
	for i, run := range s.runs {
		if i > 0 {
			given = graph.WithTensors(returned, graph.TensorsIn(returned))
		}
		begin := len(s.g.OpenBody.Steps)
		// The last stage's backward pass follows at once, so running it again would free nothing.
		if s.trains() && s.Recompute && (!s.isLast() || i < len(s.runs)-1) {
			s.g.RecomputeBetweenCheckpoints(func() { returned = run(given) })
		} else {
			returned = run(given)
		}
		s.spans = append(s.spans, span{begin: begin, end: len(s.g.OpenBody.Steps), passedBytes: bytesIn(returned)})
	}
	return returned
}

// boxesFor makes lasting storage beside each of some tensors, which may be nil.
func (s *stage) boxesFor(tensors []*graph.Tensor, name string) []*graph.Tensor {
	defer s.g.Stage(name)()
	boxes := make([]*graph.Tensor, len(tensors))
	for i, t := range tensors {
		if t != nil {
			boxes[i] = s.keep(lower.ResultBeside(s.g, t.DType(), t.Shape(), t))
		}
	}
	return boxes
}

// mirrorAll makes storage on this stage's tiles that lies as another stage's boxes do on that one's, so that
// each tile sends to one other.
func (s *stage) mirrorAll(boxes []*graph.Tensor, name string) []*graph.Tensor {
	g, mirrors := s.g, make([]*graph.Tensor, len(boxes))
	defer g.Stage(name)()
	for i, box := range boxes {
		if box == nil {
			continue
		}
		order := box.View.MemoryOrder()
		mirrored := layout.OneTile(0, g.Tiles.Begin)
		if box.Len() > 0 {
			lies, each := g.LayoutOf(box.View.Permute(order)), g.Target.TilesPerIPU
			mirrored = lies.Moved((s.ipu - lies.Range().Begin/each) * each)
		}
		storage := g.NewTemporary(box.DType(), lower.Permuted(box.Shape(), order), mirrored, reason.As("the sender's"))
		mirrors[i] = s.keep(g.NewTensor(storage.Permute(lower.InversePermutation(order))))
	}
	return mirrors
}

// addCopies adds a copy for each pair that has a destination.
func addCopies(copies *lower.Copies, from, to []*graph.Tensor) {
	for i, t := range to {
		if t != nil {
			copies.Add(from[i].View, t.View)
		}
	}
}

// forward is the steps of the stage's forward phase; for the last stage, with its backward pass.
func (s *stage) forward() []*ipu.Program {
	defer s.enter()()
	defer s.g.Stage("send")()
	var copies lower.Copies
	addCopies(&copies, s.results, s.outbox)
	return slices.Concat(s.steps, s.stash, copies.Programs(s.g))
}
