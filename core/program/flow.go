package program

import (
	"fmt"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
)

// item is one value of a stream for each replica. Going in, a single one serves them all.
// Coming out, it is nil for a replica that did not write.
type item [][]uint32

// flow is the data that waits at the host's end of a stream. Its slices are only appended to
// or replaced, so a plain copy of it is enough to undo a cell.
type flow struct {
	early    []host.Data // fed before the stream was declared
	queue    []item
	taken    []int // of the queue, by replica; nil if none is ahead
	endpoint *endpoint
	position int // in the endpoint's items

	readInMain  bool         // in main's present pass
	reportedDry *ipu.Program // the read for which the user has been told that there is no item

	written               [][][]uint32 // by replica, the values not yet drained
	lastInMain, lastInRun item
}

func flowDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.feed", Params: "name, item",
			Func:    func(g *graph.Graph, name string, data host.Data) { streamNamed(g, name).feed(data) },
			Doc:     "Queues one item for an input stream, even before it is declared, and lets a waiting main go on.",
			Example: `fr.feed("x", 3); fr.input("x", {shape: []})`,
		},
		{
			Name: "fr.connect", Params: "name, sourceOrSink", Func: connectStream,
			Doc: "Gives an input stream a source for when its queue is empty: a function, an iterable of items, " +
				"or a typed or host array of whole items, " +
				"which is read round and round. With R replicas all get the same item, " +
				"unless it has a leading dimension R; for a host array, the shape " +
				"[items, R, …]. It is an error if the source ends too soon. " +
				"For an output stream, a function that gets each value.",
			Example: `fr.connect("x", new Float32Array([1, 2])); fr.forN(3, () => fr.print("x", fr.input("x", ` +
				`{shape: []})))`,
		},
		{
			Name: "fr.drain", Params: "name", Func: drain,
			Doc: "Takes the values written to an output stream and not yet drained, oldest first. " +
				"For an input stream, it drops what is queued.",
			Example: `fr.forN(3, i => fr.output("i", i)); fr.drain("i")`,
		},
	}
}

// saveForUndo must come before any change to the flow.
func (s *stream) saveForUndo() {
	if d := s.g.Device; d.FirstChange(&s.savedIn) {
		old := s.flow
		if e := s.endpoint; e != nil && e.iterator != nil {
			e.pulled, e.first = slices.Clone(e.pulled[s.position-e.first:]), s.position
		}
		d.OnUndo(func() { s.flow = old })
	}
}

// item checks data against the stream's spec, with or without a leading dimension for the replicas.
func (s *stream) item(data host.Data) item {
	what, replicas := fmt.Sprintf("the stream %q", s.name), s.g.Target.Replicas
	if replicas == 1 || graph.DataMatches(data, s.spec.Shape) {
		return item{s.spec.Words(what, data)}
	}
	each := graph.Spec{Shape: append([]int{replicas}, s.spec.Shape...), DType: s.spec.DType}
	if !graph.DataMatches(data, each.Shape) {
		fault.New("%s takes the shape %s for its %d replicas, or %s for all alike, but got %s",
			what, host.FormatShape(each.Shape), replicas, host.FormatShape(s.spec.Shape),
			graph.DescribeData(data)).Throw()
	}
	return slices.Collect(slices.Chunk(each.Words(what, data), host.Count(s.spec.Shape)))
}

func (s *stream) requireInput() {
	if s.output {
		fault.New("%q is an output stream, so it cannot be given data", s.name).
			WithNote("it was declared at %s", s.source).Throw()
	}
}

func (s *stream) feed(data host.Data) {
	s.g.RequireOutsideBody("feed the stream before the body, or give it a source with fr.connect")
	s.requireInput()
	if s.declared {
		s.enqueue(s.item(data))
		return
	}
	s.saveForUndo()
	s.early = append(s.early, ownCopy(data))
}

func (s *stream) enqueue(next item) {
	s.saveForUndo()
	s.queue = append(s.queue, next)
}

func ownCopy(data host.Data) host.Data {
	if data.Array != nil {
		array := *data.Array
		array.Bytes, data.Array = slices.Clone(array.Bytes), &array
	}
	return data
}

// acceptEarly checks what the stream was given before it was declared.
func (s *stream) acceptEarly() {
	early := s.early
	var items []item
	if thrown := fault.Catch(func() {
		for _, data := range early {
			s.requireInput()
			items = append(items, s.item(data))
		}
	}); thrown != nil {
		thrown.WithNote("that item was fed earlier").
			WithFix("declare the stream to suit it, or drop it with fr.drain(%q)", s.name).Throw()
	}
	if s.endpoint != nil {
		s.accept(s.endpoint)
	}
	s.saveForUndo()
	s.early, s.queue, s.taken = nil, items, nil
	s.g.OnUndo(func() { s.early, s.queue = early, nil })
}

func (s *stream) takenBy(replica int) int {
	if s.taken == nil {
		return 0
	}
	return s.taken[replica]
}

// Ready makes the stream an ipu.InputPort.
func (s *stream) Ready(active ipu.Mask) (ready, endless bool) {
	if s.g.Session.NoRun && (streamsOf(s.g).inPass || s.endpoint != nil && s.endpoint.iterator == nil) {
		return true, true
	}
	for replica := range active.All() {
		if s.takenBy(replica) == len(s.queue) && !s.pull() {
			return false, false
		}
	}
	return true, false
}

// Take gives one replica its next item. An item leaves the queue when all have had it.
func (s *stream) Take(replica int) []uint32 {
	at := s.takenBy(replica)
	if at == len(s.queue) {
		return nil // there is no data, and none is needed
	}
	s.saveForUndo()
	s.reportedDry = nil
	s.readInMain = s.readInMain || !streamsOf(s.g).inProgram
	next := s.queue[at]
	if replicas := s.g.Target.Replicas; replicas > 1 {
		taken := make([]int, replicas)
		copy(taken, s.taken)
		taken[replica]++
		if slices.Min(taken) == 0 {
			s.taken = taken
			return next[replica%len(next)]
		}
		for i := range taken {
			taken[i]--
		}
		s.taken = taken
	}
	s.queue = s.queue[1:]
	if len(s.queue) == 0 {
		s.queue = nil
	}
	return next[replica%len(next)]
}

// give takes a value from the device.
func (s *stream) give(written item) {
	s.saveForUndo()
	last := &s.lastInMain
	if streamsOf(s.g).inProgram {
		last = &s.lastInRun
	}
	*last = merged(*last, written)
	if s.endpoint != nil {
		s.endpoint.function.Sink(s.value(written, false))
		return
	}
	lists := make([][][]uint32, len(written))
	copy(lists, s.written)
	for replica, part := range written {
		if part != nil {
			lists[replica] = append(lists[replica], part)
		}
	}
	s.written = lists
}

// merged has the newer value of each replica that has one.
func merged(older, newer item) item {
	if older == nil || !slices.ContainsFunc(newer, func(part []uint32) bool { return part == nil }) {
		return newer
	}
	both := slices.Clone(older)
	for replica, part := range newer {
		if part != nil {
			both[replica] = part
		}
	}
	return both
}

func drain(g *graph.Graph, name string) []host.Value {
	g.RequireOutsideBody("drain the stream after the body, or give it a sink with fr.connect")
	s := knownStream(g, name)
	if s.output {
		g.RequireData()
		if g.Session.StandIns {
			return s.drainStandIns()
		}
	}
	// Replicas that took different branches may have written different numbers of values.
	var items []item
	for replica, list := range s.written {
		for i, part := range list {
			if i == len(items) {
				items = append(items, make(item, len(s.written)))
			}
			items[i][replica] = part
		}
	}
	values := make([]host.Value, len(items))
	for i, written := range items {
		values[i] = s.value(written, false)
	}
	s.saveForUndo()
	s.written, s.early, s.queue, s.taken = nil, nil, nil, nil
	return values
}
