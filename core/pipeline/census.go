package pipeline

import (
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/optim"
	"frepl/ipu"
	"frepl/ipu/profile"
	"frepl/ipu/views"
)

// Census is what a pipeline's stages hold and do, for a search that moves them to other IPUs.
type Census struct {
	Stages       []StageCensus // as the user gave them
	MicroBatches int
	Recompute    bool
	OverlapIO    bool
	Trains       bool
	State        optim.Storage
	// Cycles is each IPU's work on one micro batch, without what it streams.
	Cycles        []int
	Ran           bool
	CountsSamples bool
}

// StageCensus is one stage's forward pass over one micro batch.
type StageCensus struct {
	IPU                int
	Weights            []Weight
	Cycles, HostCycles int
	// These are over all tiles. KeptBytes is what the gradient needs.
	KeptBytes, PassedBytes, StreamedBytes int
	// These are on the fullest tile. WorkingBytes is what the hungriest step needs while it runs.
	WorkingBytes, CodeBytes int
	CallsFunction           bool
}

// Weight is a variable or a constant that a stage uses.
type Weight struct{ ID, Elements, Bytes int }

// span is the steps that one of the user's stages added to a stage.
type span struct{ begin, end, passedBytes int }

// record is the little that a census needs of a builder, so that the tape can be collected.
type record struct {
	Census
	stages []stageRecord
}

type stageRecord struct {
	ipu               int
	spans             []span
	forward, backward []*ipu.Program
}

type records []record

func bytesIn(value api.Nested) (bytes int) {
	for _, t := range graph.TensorsIn(value) {
		bytes += t.Len() * t.DType().Size()
	}
	return bytes
}

func (b *builder) remember() {
	r := record{Census: Census{
		MicroBatches: b.MicroBatches, Recompute: b.Recompute, OverlapIO: b.OverlapIO, Trains: b.trains(),
	}}
	if b.trains() {
		r.State = b.Optimizer.Storage()
	}
	for _, s := range b.stages {
		end := s.spans[len(s.spans)-1].end
		r.stages = append(r.stages, stageRecord{
			ipu: s.ipu, spans: s.spans, forward: s.steps[:end],
			backward: slices.Concat(s.steps[end:], s.stash, s.backward),
		})
	}
	all := graph.State[records](b.g)
	ipu.Set(b.g.Graph, all, append(slices.Clip(*all), r))
}

// Censuses describes each pipeline of a graph.
func Censuses(g *graph.Graph) []Census {
	var all []Census
	for _, r := range *graph.State[records](g) {
		c := r.Census
		c.Cycles = make([]int, g.Target.IPUsPerReplica())
		for _, s := range r.stages {
			c.addStage(g, s)
		}
		all = append(all, c)
	}
	return all
}

func (c *Census) addStage(g *graph.Graph, s stageRecord) {
	readLater := map[*views.Variable]bool{}
	eachRun(s.backward, 1, func(p *ipu.Program, _ int) {
		for _, u := range p.Step.Uses {
			readLater[u.Variable] = readLater[u.Variable] || u.Read
		}
	})
	eachRun(slices.Concat(s.forward, s.backward), 1, func(p *ipu.Program, times int) {
		c.Cycles[s.ipu] += times * (p.Step.Cost.Cycles - hostCycles(p.Step))
		c.Ran = c.Ran || g.Device.Counts.Of(p.Step).Runs > 0
		c.CountsSamples = c.CountsSamples || p.Type == ipu.CountSamples
	})
	for _, span := range s.spans {
		stage := StageCensus{IPU: s.ipu, PassedBytes: span.passedBytes}
		stage.addSteps(g, s.forward[span.begin:span.end], readLater)
		c.Stages = append(c.Stages, stage)
	}
}

func (c *StageCensus) addSteps(g *graph.Graph, programs []*ipu.Program, readLater map[*views.Variable]bool) {
	seen, made, stored := map[*views.Variable]bool{}, map[*views.Variable]bool{}, map[*ipu.Step]bool{}
	eachRun(programs, 1, func(p *ipu.Program, times int) {
		cost, onHost := p.Step.Cost, hostCycles(p.Step)
		c.Cycles += times * (cost.Cycles - onHost)
		c.HostCycles += times * onHost
		if !stored[p.Step] {
			stored[p.Step] = true
			c.CodeBytes += cost.VertexState.Max() + cost.ControlCode.Max() + cost.ExchangeCode.Max()
		}
		working := cost.Buffers.Max()
		for _, u := range p.Step.Uses {
			v, bytes := u.Variable, u.Variable.Len*u.Variable.DType.Size()
			if onHost > 0 {
				c.StreamedBytes += bytes
			}
			if v.Class != views.Temporary {
				if !seen[v] {
					c.Weights = append(c.Weights, Weight{ID: v.ID, Elements: v.Len, Bytes: bytes})
				}
				seen[v] = true
				continue
			}
			if v.Layout() != nil {
				working += v.Layout().Counts().Max() * v.DType.Size()
			}
			if u.Write && !made[v] && readLater[v] && !g.IsScratch(v) {
				made[v] = true
				c.KeptBytes += bytes
			}
		}
		c.WorkingBytes = max(c.WorkingBytes, working)
	})
	c.CallsFunction = slices.ContainsFunc(programs, callsFunction)
}

func callsFunction(p *ipu.Program) bool {
	return p.Function != nil || slices.ContainsFunc(p.Children, callsFunction)
}

// eachRun visits the programs that have a step, with the number of times that counted loops run each.
func eachRun(programs []*ipu.Program, times int, visit func(p *ipu.Program, times int)) {
	for _, p := range programs {
		if p.Step != nil {
			visit(p, times)
		}
		eachRun(p.Children, times*max(p.Count, 1), visit)
	}
}

func hostCycles(s *ipu.Step) (cycles int) {
	for _, phase := range s.Cost.Phases {
		if phase.Kind == profile.KindHost {
			cycles += phase.Cycles
		}
	}
	return cycles
}
