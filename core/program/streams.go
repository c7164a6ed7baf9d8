package program

import (
	"fmt"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/kernel"
	"frepl/ipu/key"
	"frepl/ipu/origin"
	"frepl/ipu/views"
)

// stream is the host's end of a stream. It exists from the first mention of its name.
type stream struct {
	g    *graph.Graph
	name string
	declaration
	flow
	savedIn  int
	standIns standIns
}

// declaration is what the graph knows of a stream.
type declaration struct {
	declared, output bool
	spec             graph.Spec
	source           fault.Source
}

type streams struct {
	byName map[string]*stream
	all    []*stream
	// inProgram says that a recorded program is running, and inPass that any run was asked for.
	inProgram, inPass bool
	programRan        bool // since main's last pass began
}

func streamsOf(g *graph.Graph) *streams { return graph.State[streams](g) }

// InputStream and OutputStream are streams as objects.
type (
	InputStream struct {
		*stream
		token *graph.CallToken
	}
	OutputStream InputStream
)

const (
	inputExample  = `fr.inputStream("x", {shape: [2]})`
	outputExample = `fr.outputStream("y", {shape: [2]})`
)

func streamsDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.input", Params: "name, spec",
			Func: func(g *graph.Graph, name string, spec graph.Spec) *graph.Tensor {
				return newInputStream(g, name, spec).read()
			},
			Doc:     "Reads a stream's next item. Main waits here until the stream has data.",
			Example: `const x = fr.input("x", {shape: [2]}); fr.feed("x", [1, 2]); x`,
		},
		{
			Name: "fr.output", Params: "name, t",
			Func: func(g *graph.Graph, name string, t *graph.Tensor) { newOutputStream(g, name, t.Spec()).write(t) },
			Doc:  "Writes a tensor to a stream.", Example: `fr.output("y", fr.ones([2])); fr.drain("y")`,
		},
		{
			Name: "fr.inputStream", Params: "name, spec", Func: newInputStream,
			Doc: "An input stream as an object. The same name is the same stream.", Example: inputExample,
		},
		{
			Name: "fr.outputStream", Params: "name, spec", Func: newOutputStream, Doc: "An output stream as an object.",
			Example: outputExample,
		},
		{
			Name: "InputStream.read", Role: origin.Read, Func: (*InputStream).read, Doc: "Reads the next item.",
			Example: inputExample + ".read().shape",
		},
		{
			Name: "OutputStream.write", Params: "t", Func: (*OutputStream).write, Doc: "Writes a tensor.",
			Example: outputExample + ".write(fr.ones([2]))",
		},
		{
			Name: "InputStream.handle", Property: true, Func: func(s *InputStream) string { return s.name },
			Doc: "The stream's name.", Example: inputExample + ".handle",
		},
		{
			Name: "OutputStream.handle", Property: true, Func: func(s *OutputStream) string { return s.name },
			Doc: "The stream's name.", Example: outputExample + ".handle",
		},
		{
			Name: "InputStream.spec", Property: true, Func: func(s *InputStream) graph.Spec { return s.spec },
			Doc: "An item's shape and dtype.", Example: inputExample + ".spec",
		},
		{
			Name: "OutputStream.spec", Property: true, Func: func(s *OutputStream) graph.Spec { return s.spec },
			Doc: "An item's shape and dtype.", Example: outputExample + ".spec",
		},
	}
}

func streamNamed(g *graph.Graph, name string) *stream {
	s := streamsOf(g).byName[name]
	if s == nil {
		if streamsOf(g).byName == nil {
			streamsOf(g).byName = map[string]*stream{}
		}
		s = &stream{g: g, name: name}
		streamsOf(g).byName[name], streamsOf(g).all = s, append(streamsOf(g).all, s)
	}
	return s
}

// knownStream finds a stream that has been declared, or given data.
func knownStream(g *graph.Graph, name string) *stream {
	if s := streamsOf(g).byName[name]; s != nil && (s.declared || len(s.early) > 0) {
		return s
	}
	var names []string
	for _, s := range streamsOf(g).all {
		if s.declared {
			names = append(names, s.name)
		}
	}
	err := fault.New("there is no stream named %q", name)
	if nearest := fault.Nearest(name, names); nearest != "" {
		err = err.WithFix("did you mean %q?", nearest)
	}
	err.Throw()
	return nil
}

// poplarStreamBytes is the most that Poplar moves in one stream copy.
const poplarStreamBytes = 128_000_000

func declareStream(g *graph.Graph, name string, spec graph.Spec, output bool) *InputStream {
	s, direction := streamNamed(g, name), map[bool]string{false: "an input", true: "an output"}
	spec = spec.Checked()
	switch {
	case !s.declared:
		ipu.Set(g.Graph, &s.declaration, declaration{true, output, spec, g.Origin.Source})
		s.acceptEarly()
		if bytes := host.Count(spec.Shape) * spec.DType.Size(); bytes > poplarStreamBytes {
			g.Session.Warn(fmt.Sprintf("%s: the stream %q moves %d MB at once, and Poplar allows 128 MB: send it in "+
				"slices, or use a remote buffer",
				g.Origin.Source, name, (bytes+1e6-1)/1e6))
		}
	case s.output != output:
		fault.New("the stream %q is %s, and cannot be %s too", name, direction[s.output], direction[output]).
			WithNote("it was declared at %s", s.source).Throw()
	case !s.spec.Equal(spec):
		fault.New("the stream %q carries %s, not %s", name, s.spec, spec).WithNote("it was declared at %s", s.source).
			WithFix("use another name").Throw()
	}
	return &InputStream{s, g.Token()}
}

func newInputStream(g *graph.Graph, name string, spec graph.Spec) *InputStream {
	return declareStream(g, name, spec, false)
}

func newOutputStream(g *graph.Graph, name string, spec graph.Spec) *OutputStream {
	return (*OutputStream)(declareStream(g, name, spec, true))
}

func (s *InputStream) read() *graph.Tensor {
	g := s.token.Require("stream")
	t := g.NewLinearResult(s.spec.DType, s.spec.Shape)
	t.View.Variable().Name = s.name
	if staging := stagingFor(s.stream, t.Len() > 0); staging != nil {
		staging.read(s.stream, t.View)
	} else {
		g.Emit(g.Read(s.name, s.stream, t.View))
	}
	return t
}

func (s *OutputStream) write(t *graph.Tensor) {
	g := s.token.Require("stream")
	t.Use()
	if !s.spec.Equal(t.Spec()) {
		t.Blame(fault.New("the stream %q carries %s, not %s", s.name, s.spec, t.Spec())).Throw()
	}
	if staging := stagingFor(s.stream, t.Len() > 0); staging != nil {
		staging.write(t.View, s.stream)
	} else {
		g.Emit(s.writeProgram(t.View))
	}
}

func (s *stream) writeProgram(from views.View) *ipu.Program {
	p := s.g.Host(ipu.HostStep{
		Type: ipu.Copy, Label: s.name, Reads: []views.View{from}, Peer: key.Of(s.name), Run: func(d ipu.HostAccess) {
			written := make(item, s.g.Target.Replicas)
			for replica := range d.Active() {
				written[replica] = d.Load(from, replica)
			}
			s.give(written)
		},
	})
	if s.g.Session.StandIns {
		s.standIns.writers = append(s.standIns.writers, p.Step)
	}
	return p
}

// value is an item as users get it: with a leading dimension if there are several replicas.
func (s *stream) value(written item, typed bool) host.Value {
	if len(written) == 1 {
		words := kernel.Clone(s.g.Device.Pool, written[0])
		return host.Value{Array: host.FromWords(s.spec.DType, s.spec.Shape, words), Typed: typed}
	}
	n, value := host.Count(s.spec.Shape), host.Value{Typed: typed}
	words := make([]uint32, len(written)*n)
	for replica, part := range written {
		copy(words[replica*n:], part)
		if part == nil {
			value.Absent = append(value.Absent, replica)
		}
	}
	value.Array = host.FromWords(s.spec.DType, append([]int{len(written)}, s.spec.Shape...), words)
	return value
}
