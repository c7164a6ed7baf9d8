package program

import (
	"fmt"
	"slices"

	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu"
)

// givenInput is an item that was queued for one run. If it outlived that run, every later one would lag.
type givenInput struct {
	stream *stream
	item   item
	// needed is, for each replica, how many reads it took to get the item when the run began.
	needed []int
	// late says that main's pass had already read the stream.
	late bool
}

type givenInputs []givenInput

// queueInputs queues a run's inputs, all or none.
func queueInputs(g *graph.Graph, p *ipu.Program, inputs runInputs) givenInputs {
	given := make(givenInputs, len(inputs))
	for i, input := range inputs {
		s := knownStream(g, input.Key)
		if !s.declared {
			fault.New("nothing reads the stream %q", input.Key).Throw()
		}
		s.requireInput()
		late := p == g.Main && g.Device.Waiting() != nil && s.readInMain
		given[i] = givenInput{stream: s, item: s.item(input.Value), late: late}
	}
	for i := range given {
		given[i].stream.enqueue(given[i].item)
		given[i].needed = given[i].readsNeeded()
	}
	return given
}

// position is the item's place in the queue, or -1 once every replica has had it.
func (in *givenInput) position() int {
	return slices.IndexFunc(in.stream.queue, func(queued item) bool { return &queued[0] == &in.item[0] })
}

func (in *givenInput) readsNeeded() []int {
	needed, position := make([]int, in.stream.g.Target.Replicas), in.position()
	for replica := range needed {
		needed[replica] = max(position+1-in.stream.takenBy(replica), 0)
	}
	return needed
}

// requireRead fails if a run that has finished used older items in place of one that it was given.
func (given givenInputs) requireRead() {
	for _, in := range given {
		needed, name := in.readsNeeded(), in.stream.name
		if in.stream.g.Session.NoRun {
			return // one counted read may stand for many
		}
		for replica, reads := range needed {
			if reads > 0 && reads < in.needed[replica] {
				fault.New("the run read older items of the stream %q, and not the one that it was given", name).
					WithFix("drop those from fr.feed with fr.drain(%q), or run without this input", name).Throw()
			}
		}
		if in.late && slices.Equal(needed, in.needed) {
			fault.New("main had already read an older item of the stream %q in this pass, so the given one "+
				"was not used", name).WithFix("the pass is now over: run again").Throw()
		}
	}
}

// drop takes out of the queues what the run has not read.
func (given givenInputs) drop() {
	for _, in := range given {
		s, position := in.stream, in.position()
		if position < 0 {
			continue
		}
		s.saveForUndo()
		s.queue = slices.Concat(s.queue[:position], s.queue[position+1:])
		s.taken = slices.Clone(s.taken)
		for replica, taken := range s.taken {
			if taken > position {
				s.taken[replica]--
			}
		}
	}
}

func ranDry(g *graph.Graph, read *ipu.Program) *fault.Error {
	s := streamNamed(g, read.Label)
	dry := fault.New("the stream %q ran dry", s.name).WithNote("it is read at %s", read.Origin.Source)
	for _, stray := range strayStreams(g) {
		dry = dry.WithNote("%q was fed or connected, but no stream has that name", stray)
	}
	s.saveForUndo()
	s.reportedDry = read
	if s.endpoint != nil {
		return dry.WithFix("give its source an item for each read; a typed or host array is read round and round")
	}
	return dry.WithFix("give it an item for each read, as in run({%[1]q: …}), or a source with fr.connect(%[1]q, …)",
		s.name)
}

// strayStreams lists the names that were given data, but that nothing reads.
func strayStreams(g *graph.Graph) (names []string) {
	for _, s := range streamsOf(g).all {
		if !s.declared && (len(s.early) > 0 || s.endpoint != nil) {
			names = append(names, s.name)
		}
	}
	return names
}

// requireFinished fails if a run has stopped at a read.
func requireFinished(g *graph.Graph, waiting *ipu.Program) {
	if waiting != nil {
		ranDry(g, waiting).Throw()
	}
}

// RequireNoDrySource fails if main has just come to wait for a stream whose source has ended.
// Main waits for fr.feed, but nothing more will come from a source.
func RequireNoDrySource(g *graph.Graph) {
	read := g.Device.Waiting()
	if read == nil || !g.InMain() || g.Session.Pause != nil {
		return
	}
	if s := streamNamed(g, read.Label); s.endpoint != nil && s.reportedDry != read {
		ranDry(g, read).Throw()
	}
}

// Starved is the error for a script that has ended while main waits, having sent its data to another name.
func Starved(g *graph.Graph) error {
	read := g.Device.Waiting()
	if read == nil || strayStreams(g) == nil || streamNamed(g, read.Label).reportedDry == read {
		return nil
	}
	err := ranDry(g, read)
	err.At = read.Origin.Source
	return err
}

// Underfed says where main has stopped half done. A script that never feeds a stream is only being looked at,
// so the answer is empty unless main has read some of its items.
func Underfed(g *graph.Graph) string {
	read := g.Device.Waiting()
	if read == nil {
		return ""
	}
	s := streamNamed(g, read.Label)
	if !s.readInMain || s.reportedDry == read {
		return ""
	}
	return fmt.Sprintf("main did not finish: it has used up the items of the stream %q, and waits for more at %s",
		s.name, read.Origin.Source)
}
