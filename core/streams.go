package core

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
)

// stream is the host's end of a stream. It exists from the first mention of its name.
type stream struct {
	g    *Graph
	name string
	declaration
	flow
	savedIn  int
	standIns standIns
}

// declaration is what the graph knows of a stream.
type declaration struct {
	declared, output bool
	spec             Spec
	source           fault.Source
}

type streams struct {
	byName map[string]*stream
	all    []*stream
	// inProgram says that a recorded program is running, and inPass that any run was asked for.
	inProgram, inPass bool
	programRan        bool // since main's last pass began
}

// InputStream and OutputStream are streams as objects.
type (
	InputStream struct {
		*stream
		made *making
	}
	OutputStream InputStream
)

var (
	_ = declareClass[InputStream]("InputStream", "A stream from the host to the device.")
	_ = declareClass[OutputStream]("OutputStream", "A stream from the device to the host.")
)

const (
	inputExample  = `fr.inputStream("x", {shape: [2]})`
	outputExample = `fr.outputStream("y", {shape: [2]})`
)

var _ = declare(
	api.Decl{
		Name: "fr.input", Params: "name, spec", Func: func(g *Graph, name string, spec Spec) *Tensor { return g.inputStream(name, spec).read() },
		Doc: "Reads a stream's next item. Main waits here until the stream has data.", Example: `const x = fr.input("x", {shape: [2]}); fr.feed("x", [1, 2]); x`,
	},
	api.Decl{
		Name: "fr.output", Params: "name, t", Func: func(g *Graph, name string, t *Tensor) { g.outputStream(name, t.spec()).write(t) },
		Doc: "Writes a tensor to a stream.", Example: `fr.output("y", fr.ones([2])); fr.drain("y")`,
	},
	api.Decl{Name: "fr.inputStream", Params: "name, spec", Func: (*Graph).inputStream, Doc: "An input stream as an object. The same name is the same stream.", Example: inputExample},
	api.Decl{Name: "fr.outputStream", Params: "name, spec", Func: (*Graph).outputStream, Doc: "An output stream as an object.", Example: outputExample},
	api.Decl{Name: "InputStream.read", Func: (*InputStream).read, Doc: "Reads the next item.", Example: inputExample + ".read().shape"},
	api.Decl{Name: "OutputStream.write", Params: "t", Func: (*OutputStream).write, Doc: "Writes a tensor.", Example: outputExample + ".write(fr.ones([2]))"},
	api.Decl{Name: "InputStream.handle", Property: true, Func: func(s *InputStream) string { return s.name }, Doc: "The stream's name.", Example: inputExample + ".handle"},
	api.Decl{Name: "OutputStream.handle", Property: true, Func: func(s *OutputStream) string { return s.name }, Doc: "The stream's name.", Example: outputExample + ".handle"},
	api.Decl{Name: "InputStream.spec", Property: true, Func: func(s *InputStream) Spec { return s.spec }, Doc: "An item's shape and dtype.", Example: inputExample + ".spec"},
	api.Decl{Name: "OutputStream.spec", Property: true, Func: func(s *OutputStream) Spec { return s.spec }, Doc: "An item's shape and dtype.", Example: outputExample + ".spec"},
)

func (g *Graph) stream(name string) *stream {
	s := g.streams.byName[name]
	if s == nil {
		if g.streams.byName == nil {
			g.streams.byName = map[string]*stream{}
		}
		s = &stream{g: g, name: name}
		g.streams.byName[name], g.streams.all = s, append(g.streams.all, s)
	}
	return s
}

// knownStream finds a stream that has been declared, or given data.
func (g *Graph) knownStream(name string) *stream {
	if s := g.streams.byName[name]; s != nil && (s.declared || len(s.early) > 0) {
		return s
	}
	var names []string
	for _, s := range g.streams.all {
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

func (g *Graph) declareStream(name string, spec Spec, output bool) *InputStream {
	s, direction := g.stream(name), map[bool]string{false: "an input", true: "an output"}
	switch spec = spec.checked(); {
	case !s.declared:
		ipu.Set(g.Graph, &s.declaration, declaration{true, output, spec, g.Origin.Source})
		s.acceptEarly()
		if bytes := host.Count(spec.Shape) * spec.DType.Size(); bytes > poplarStreamBytes {
			g.config.Warn(fmt.Sprintf("%s: the stream %q moves %d MB at once, and Poplar allows 128 MB: send it in slices, or use a remote buffer", g.Origin.Source, name, (bytes+1e6-1)/1e6))
		}
	case s.output != output:
		fault.New("the stream %q is %s, and cannot be %s too", name, direction[s.output], direction[output]).WithNote("it was declared at %s", s.source).Throw()
	case !s.spec.equal(spec):
		fault.New("the stream %q carries %s, not %s", name, s.spec, spec).WithNote("it was declared at %s", s.source).WithFix("use another name").Throw()
	}
	return &InputStream{s, g.making()}
}

func (g *Graph) inputStream(name string, spec Spec) *InputStream {
	return g.declareStream(name, spec, false)
}

func (g *Graph) outputStream(name string, spec Spec) *OutputStream {
	return (*OutputStream)(g.declareStream(name, spec, true))
}

func (s *InputStream) read() *Tensor {
	g := s.made.require("stream")
	t := g.linearResult(s.spec.DType, s.spec.Shape)
	t.view.Variable().Name = s.name
	g.emit(g.Read(s.name, s.stream, t.view))
	return t
}

func (s *OutputStream) write(t *Tensor) {
	g := s.made.require("stream")
	if t.use(); !s.spec.equal(t.spec()) {
		t.blame(fault.New("the stream %q carries %s, not %s", s.name, s.spec, t.spec())).Throw()
	}
	g.emit(s.writeProgram(t.view))
}

func (s *stream) writeProgram(from ipu.View) *ipu.Program {
	p := s.g.Host(ipu.HostStep{Type: ipu.Copy, Label: s.name, Reads: []ipu.View{from}, Peer: key.Of(s.name), Run: func(d *ipu.Device) {
		written := make(item, s.g.Target.Replicas)
		for replica := range d.Active() {
			written[replica] = d.Load(from, replica)
		}
		s.give(written)
	}})
	if s.g.config.StandIns {
		s.standIns.writers = append(s.standIns.writers, p.Step)
	}
	return p
}

// value is an item as users get it: with a leading dimension if there are several replicas.
func (s *stream) value(written item, typed bool) host.Value {
	if len(written) == 1 {
		return host.Value{Array: host.FromWords(s.spec.DType, s.spec.Shape, slices.Clone(written[0])), Typed: typed}
	}
	n, value := host.Count(s.spec.Shape), host.Value{Typed: typed}
	words := make([]uint32, len(written)*n)
	for replica, part := range written {
		if copy(words[replica*n:], part); part == nil {
			value.Absent = append(value.Absent, replica)
		}
	}
	value.Array = host.FromWords(s.spec.DType, append([]int{len(written)}, s.spec.Shape...), words)
	return value
}
