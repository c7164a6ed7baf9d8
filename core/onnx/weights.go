package onnx

import (
	"math"
	"slices"
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/onnx/emit"
	"frepl/core/onnx/format"
	"frepl/core/onnx/known"
	"frepl/core/onnx/network"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/origin"
)

const (
	smallConstant     = 1 << 12 // elements
	maxKnownConstants = 1 << 24 // elements in all
	// Exporters keep tensors up to this size in the model's own file. Reading larger ones only when the weights' file
	// is there would make the program depend on that.
	maxExternalConstant = 256 // bytes
)

// loadTensors reads the constants that are known while building, and makes variables of all other tensors.
func (m *Model) loadTensors(g *graph.Graph, source *format.Source, o Options) {
	m.constants, m.weights = map[*format.Tensor]*known.Array{}, map[*format.Tensor]*graph.Tensor{}
	var variables []storedTensor
	room := maxKnownConstants
	for _, t := range storedTensors(m.graph) {
		requireSupported("the tensor", t.name, t.Type)
		if isKnown(t) && t.Len() <= room && source.Missing(t.Tensor) == nil {
			m.constants[t.Tensor] = known.Read(source, t.Tensor)
			room -= t.Len()
		} else {
			variables = append(variables, t)
		}
	}
	m.types = emit.Types{To: o.DType.Widened()}
	for _, t := range variables {
		if t.role == weightRole && !slices.Contains(m.types.From, t.Type) {
			m.types.From = append(m.types.From, t.Type)
		}
	}
	if o.DType.IsFloat8() {
		m.types.Weights = o.DType
	}
	if !g.Session.NoRun {
		m.requireRoom(g, source, variables, o)
		if o.DType.IsFloat8() {
			m.types.Weights = o.DType.ScaledToHold(largestFactor(source, variables))
		}
	}
	m.variables = api.Entries[*graph.Tensor]{}
	taken := map[string]int{}
	for _, t := range variables {
		taken[t.name]++
		if taken[t.name] > 1 { // two branches may use one name
			t.name += " " + strconv.Itoa(taken[t.name])
		}
		m.weights[t.Tensor] = m.declare(g, t, o)
		m.variables = append(m.variables, api.Entry[*graph.Tensor]{Key: t.name, Value: m.weights[t.Tensor]})
		v := m.weights[t.Tensor].View.Variable()
		g.Device.Fill(v, func(array dtype.Array) { readInto(array, v.DType, source, t.Tensor) })
	}
}

// dtypeOf is FP8 only for a tensor that nothing but products reads.
func (m *Model) dtypeOf(t storedTensor, o Options) dtype.Type {
	if o.DType.IsFloat8() && !o.MasterWeights && t.Type.IsFloat() && t.use.factor && !t.use.otherwise {
		return m.types.Weights
	}
	return m.types.Of(t.Type)
}

// largestFactor is the largest finite magnitude among the weights of products. They all get one scale,
// so that equal layers share their code, with data as without.
func largestFactor(source *format.Source, variables []storedTensor) (largest float64) {
	for _, t := range variables {
		if !t.use.factor || !t.Type.IsFloat() {
			continue
		}
		source.Each(t.Tensor, func(_ int, bits uint64) {
			if size := math.Abs(t.Type.Float(bits)); size > largest && !math.IsInf(size, 0) {
				largest = size
			}
		})
	}
	return largest
}

func isKnown(t storedTensor) bool {
	switch {
	case t.role == fixedRole:
		return t.Len() <= network.MaxKnown
	case t.role != constantRole:
		return false
	case t.External != "":
		return t.Len()*t.Type.Size() <= maxExternalConstant
	}
	return t.Len() <= network.MaxKnown
}

// requireRoom checks that all the weights are there and will fit in the host's memory, before any is read.
func (m *Model) requireRoom(g *graph.Graph, source *format.Source, variables []storedTensor, o Options) {
	bytes := 0.0
	for _, t := range variables {
		if missing := source.Missing(t.Tensor); missing != nil {
			missing.Throw()
		}
		bytes += float64(g.Device.Bytes(m.dtypeOf(t, o), t.Len())) * float64(g.Target.Replicas)
	}
	if bytes > float64(g.Session.MaxMemory) {
		fault.New("its weights take %.0f bytes of the host's memory, and the limit is %d", bytes, g.Session.MaxMemory).
			WithFix("use --no-run, which needs no weights; or raise --max-memory").Throw()
	}
}

func (m *Model) declare(g *graph.Graph, t storedTensor, o Options) (variable *graph.Tensor) {
	defer graph.Swap(&g.Origin.Scope, origin.JoinNames(g.Origin.Scope, t.module))()
	name, trained := origin.JoinNames(o.Name, t.name), t.role == weightRole && !o.Frozen && !m.dtypeOf(t, o).IsFloat8()
	if plain := t.plainName(); plain != "" {
		if _, taken := g.Variables.Find(origin.JoinNames(o.Name, plain)); !taken {
			name = origin.JoinNames(o.Name, plain)
		}
	}
	_, taken := g.Variables.Find(name)
	thrown := fault.Catch(func() {
		variable = g.NewVariable(name, graph.VariableOptions{
			Shape: t.Shape, DType: m.dtypeOf(t, o), RequiresGrad: &trained,
		})
	})
	if thrown != nil && taken {
		thrown.WithFix(`load each model under its own name: fr.onnx.load(path, {name: "teacher"})`).Throw()
	} else if thrown != nil {
		thrown.Throw()
	}
	return variable
}
