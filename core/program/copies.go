package program

import (
	"strconv"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
)

// copyEnd is either end of an ipu.Copy.
type copyEnd struct {
	api.Union
	Tensor   *graph.Tensor
	Input    *InputStream
	Output   *OutputStream
	Buffer   *Buffer
	Code     *FunctionBuffer
	Function *Function
}

type copyOptions struct {
	Offset         *graph.Tensor `json:"offset"`
	DontOutline    bool          `json:"dontOutline"`
	OptimiseMemory bool          `json:"optimiseMemory"`
}

const pairExample = `const v = fr.variable("v", {shape: [2]}); `

func copiesDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "ipu.Copy", Params: "src, dst, options?", Func: copyBetween,
			Example: pairExample + "ipu.Copy(fr.ones([2]), v).run(); v",
			Doc: "Copies between tensors, from an input stream, to an output stream, " +
				"to or from the rows of a buffer that `offset` lists (row 0 without it), " +
				"or from a function buffer to its function. Equal copies between tensors share their code, " +
				"as calls of one function do, unless `dontOutline`; " +
				"equal copies with a stream share theirs only with `optimiseMemory`.",
		},
		{
			Name: "ipu.CrossReplicaCopy", Params: "src, dst, map", Func: crossReplicaCopy,
			Example: pairExample + "ipu.CrossReplicaCopy(fr.ones([2]), v, {0: 0}).run(); v",
			Doc:     "{0: 1} sends replica 0's src to replica 1's dst. A replica that receives nothing keeps its dst.",
		},
		{
			Name: "ipu.hostFunction", Params: "name, f",
			Example: pairExample +
				`ipu.Call(ipu.hostFunction("flip", x => [x.reverse()]), [fr.constant([1, 2])], [v]).run(); v`,
			Doc: "A function for ipu.Call. It gets its inputs as host values, and returns an array of its outputs.",
			Func: func(g *graph.Graph, name string, f func(...host.Value) hostResults) *HostFunction {
				return &HostFunction{name, f, g.Origin.Call, g.Token()}
			},
		},
		{
			Name: "ipu.Call", Params: "f, inputs?, outputs?", Func: callProgram,
			Example: "ipu.Call(ipu.function(" + stepExample + ")).run()",
			Doc:     "Calls an ipu.function; or an ipu.hostFunction, once for each replica, with tensors in and out.",
		},
	}
}

// requireCopyable fails unless two things hold as many elements of one dtype.
func requireCopyable(from, to graph.Spec) {
	if from.DType != to.DType {
		fault.New("the source is %s and the destination %s, but their dtypes must be equal", from.DType, to.DType).
			WithFix("convert with astype").Throw()
	}
	if a, b := host.Count(from.Shape), host.Count(to.Shape); a != b {
		fault.New("the source %s has %d elements, but the destination %s has %d",
			host.FormatShape(from.Shape), a, host.FormatShape(to.Shape), b).Throw()
	}
}

func copyBetween(g *graph.Graph, src, dst copyEnd, o copyOptions) *Program {
	if o.Offset != nil && src.Buffer == nil && dst.Buffer == nil {
		fault.New("an offset lists the rows of a buffer, and neither end is one").Throw()
	}
	if src.Tensor != nil {
		src.Tensor.Use()
	}
	if dst.Tensor != nil {
		dst.Tensor.Use()
		dst.Tensor.RequireWritable()
		dst.Tensor.RequireNoLookedUpCopy()
	}
	switch {
	case src.Tensor != nil && dst.Tensor != nil:
		requireCopyable(src.Tensor.Spec(), dst.Tensor.Spec())
		p := outlined(lower.CopyProgram(g, src.Tensor.View, dst.Tensor.View), !o.DontOutline)
		return New(g, copies(p, src.Tensor, dst.Tensor))
	case src.Input != nil && dst.Tensor != nil:
		src.Input.token.Require("stream")
		requireCopyable(src.Input.spec, dst.Tensor.Spec())
		return New(g, outlined(g.Read(src.Input.name, src.Input.stream, dst.Tensor.View), o.OptimiseMemory))
	case src.Tensor != nil && dst.Output != nil:
		dst.Output.token.Require("stream")
		requireCopyable(src.Tensor.Spec(), dst.Output.spec)
		return New(g, outlined(dst.Output.writeProgram(src.Tensor.View), o.OptimiseMemory))
	case src.Buffer != nil && dst.Tensor != nil:
		return New(g, src.Buffer.Transfer(dst.Tensor, o.Offset, false))
	case src.Tensor != nil && dst.Buffer != nil:
		return New(g, dst.Buffer.Transfer(src.Tensor, o.Offset, true))
	case src.Code != nil && dst.Function == src.Code.of:
		return New(g, dst.Function.token.Require("function").Load(dst.Function.function))
	case src.Code != nil && dst.Function != nil:
		fault.New("this function buffer holds the code of another function").Throw()
	case dst.Input != nil:
		fault.New("%q is an input stream, so it can only be a source", dst.Input.name).Throw()
	case src.Output != nil:
		fault.New("%q is an output stream, so it can only be a destination", src.Output.name).Throw()
	}
	fault.New("one end of a copy must be a tensor, unless it goes from a function buffer to its function").Throw()
	return nil
}

// copies tells the tape that a program writes one tensor into another. It returns the program.
func copies(p *ipu.Program, from, to *graph.Tensor) *ipu.Program {
	return to.Graph.NoteAssignments(p, graph.NewAssignment([]*graph.Tensor{to}, []*graph.Tensor{from}))
}

func outlined(p *ipu.Program, on bool) *ipu.Program {
	p.Step.Outlined = on
	return p
}

func crossReplicaCopy(t, dst *graph.Tensor, routes api.Entries[int]) *Program {
	g := t.Use()
	dst.Use()
	dst.RequireWritable()
	dst.RequireNoLookedUpCopy()
	requireCopyable(t.Spec(), dst.Spec())
	sources := map[int]int{}
	for _, route := range routes {
		from, err := strconv.Atoi(route.Key)
		if err != nil {
			fault.New("the map's keys are replicas' numbers, not %q", route.Key).Throw()
		}
		if earlier, taken := sources[g.CheckReplica(route.Value)]; taken {
			fault.New("replica %d is the destination of both replica %d and replica %d",
				route.Value, earlier, from).Throw()
		}
		sources[route.Value] = g.CheckReplica(from)
	}
	if g.Target.Replicas == 1 && len(sources) == 1 {
		p := lower.CopyProgram(g, t.View, dst.View)
		p.Type = ipu.CrossReplicaCopy
		return New(g, copies(p, t, dst))
	}
	p := g.Link(ipu.LinkStep{
		Type: ipu.CrossReplicaCopy, In: t.View, Out: dst.View, Bytes: t.Len() * t.DType().Size(), Rounds: 1,
		Sources: sources,
		Trade: func(in [][]uint32) [][]uint32 {
			out := make([][]uint32, len(in))
			for to, from := range sources {
				out[to] = in[from]
			}
			return out
		},
	})
	return New(g, copies(p, t, dst))
}
