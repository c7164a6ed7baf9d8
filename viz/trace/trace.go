// Package trace writes runs in the Chrome trace-event format, which Perfetto opens.
//
// Each IPU is a process, and so are its background transfers. A process's first track nests programs, loops, scopes
// and ops. Below it, each kind of phase has a track of its own.
// Time is the model's cycles at the target's clock.
package trace

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"frepl/ipu/profile"
)

// event is a complete event (phase X) or a metadata event (M). Times are in microseconds.
type event struct {
	Name     string  `json:"name"`
	Category string  `json:"cat,omitempty"`
	Phase    string  `json:"ph"`
	Start    float64 `json:"ts"`
	Duration float64 `json:"dur"`
	Process  int     `json:"pid"`
	Track    int     `json:"tid"`
	Args     args    `json:"args"`
}

type args struct {
	Name      string   `json:"name,omitempty"`
	SortIndex int      `json:"sort_index,omitempty"`
	Source    string   `json:"source,omitempty"`
	Cycles    int      `json:"cycles,omitempty"`
	Runs      int      `json:"runs,omitempty"`
	Flops     int      `json:"flops,omitempty"`
	Bytes     int      `json:"bytes,omitempty"`
	Tiles     int      `json:"tiles,omitempty"`
	Codelets  []string `json:"codelets,omitempty"`
}

const programTrack = 1

func trackOf(kind profile.Kind) int { return programTrack + 1 + slices.Index(profile.Kinds(), kind) }

// frame is one level of the first track. Neighbouring runs share a slice for as long as their frames are equal.
type frame struct {
	category, name, source string
	span                   *profile.Span
	call                   int
}

type openFrame struct {
	frame
	event, start int
}

// lane is an IPU, or its background transfers.
type lane struct {
	ipu        int
	background bool
}

// builder adds one lane's events.
type builder struct {
	process int
	clockHz float64
	now     int // in cycles
	events  *[]event
	open    []openFrame
}

func newBuilder(l lane, target profile.Target, events *[]event) *builder {
	b := &builder{process: 1 + 2*l.ipu, clockHz: target.ClockHz, events: events}
	name := fmt.Sprintf("simulated %s, replica 0", target.Name)
	if target.Tiles > target.TilesPerIPU {
		name += fmt.Sprintf(", IPU %d", l.ipu)
	}
	if l.background {
		b.process++
		name += ", in the background"
	}
	b.describe("process_name", programTrack, args{Name: name})
	b.nameTrack(programTrack, "program")
	for _, kind := range profile.Kinds() {
		b.nameTrack(trackOf(kind), string(kind))
	}
	return b
}

// slicesOf is when a run's phases took place. Where steps never overlap, each follows the last.
func slicesOf(run profile.Run) []profile.Slice {
	all := run.Slices
	for i := 0; run.Slices == nil && i < len(run.Phases); i++ {
		all = append(all, profile.Slice{Phase: i, Cycles: run.Phases[i].Cycles})
	}
	return all
}

// Write writes the runs as one JSON object.
func Write(w io.Writer, target profile.Target, runs []profile.Run) error {
	var events []event
	first := newBuilder(lane{}, target, &events)
	builders, byLane := []*builder{first}, map[lane]*builder{{}: first}
	for _, run := range runs {
		var frames []frame
		for _, slice := range slicesOf(run) {
			if slice.Cycles == 0 {
				continue
			}
			l := lane{slice.IPU, slice.Background}
			if byLane[l] == nil {
				byLane[l] = newBuilder(l, target, &events)
				builders = append(builders, byLane[l])
			}
			if frames == nil {
				frames = framesOf(run)
			}
			byLane[l].add(frames, run.Phases[slice.Phase], slice)
		}
	}
	for _, b := range builders {
		b.closeFrom(0)
	}

	type about struct {
		Format int            `json:"format"`
		Target profile.Target `json:"target"`
	}
	return json.NewEncoder(w).Encode(struct {
		Events []event `json:"traceEvents"`
		Unit   string  `json:"displayTimeUnit"`
		About  about   `json:"otherData"`
	}{events, "ns", about{profile.Format, target}})
}

func (b *builder) describe(what string, track int, with args) {
	*b.events = append(*b.events, event{Name: what, Phase: "M", Process: b.process, Track: track, Args: with})
}

func (b *builder) nameTrack(track int, name string) {
	b.describe("thread_name", track, args{Name: name})
	b.describe("thread_sort_index", track, args{SortIndex: track})
}

func (b *builder) add(frames []frame, s profile.Step, slice profile.Slice) {
	shared := 0
	for shared < min(len(frames), len(b.open)) && frames[shared] == b.open[shared].frame {
		shared++
	}
	b.closeFrom(shared)
	start := max(b.now, slice.Start)
	for _, f := range frames[shared:] {
		b.open = append(b.open, openFrame{f, b.begin(f.name, f.category, programTrack, args{Source: f.source}), start})
	}
	b.now = start + slice.Cycles
	b.end(b.begin(s.Name, string(s.Kind), trackOf(s.Kind), args{
		Source: s.Source, Runs: s.Count, Flops: s.Flops, Bytes: s.Bytes, Tiles: s.Tiles, Codelets: s.Codelets,
	}), start)
}

// framesOf lists what a run is inside, the outermost first.
func framesOf(run profile.Run) []frame {
	var frames []frame
	for span := run.Within; span != nil; span = span.Within {
		frames = append(frames, frame{category: "program", name: span.Name, source: span.Source, span: span})
	}
	slices.Reverse(frames)
	s := run.Phases[0]
	if s.Backward {
		frames = append(frames, frame{category: "scope", name: "backward"})
	}
	for scope := range strings.FieldsFuncSeq(s.Scope, func(r rune) bool { return r == '/' }) {
		frames = append(frames, frame{category: "scope", name: scope})
	}
	return append(frames, frame{category: "op", name: s.Op, source: s.Source, call: run.Call})
}

// begin adds a slice whose times are not yet known. A slice must come before those inside it.
func (b *builder) begin(name, category string, track int, with args) int {
	*b.events = append(*b.events, event{Name: name, Category: category, Phase: "X", Process: b.process, Track: track, Args: with})
	return len(*b.events) - 1
}

func (b *builder) end(index, start int) {
	e := &(*b.events)[index]
	e.Start, e.Duration, e.Args.Cycles = b.microseconds(start), b.microseconds(b.now)-b.microseconds(start), b.now-start
}

// microseconds is a time at which neighbours meet exactly, since viewers drop a slice that overlaps. Perfetto keeps whole
// nanoseconds. DevTools adds start and duration as floats, which is exact for binary fractions.
func (b *builder) microseconds(cycles int) float64 {
	const origin = 1 // DevTools takes a time of 0 for none, and cuts the first slice off
	const grid = 1 << 16
	nanoseconds := origin + math.Round(float64(cycles)/b.clockHz*1e9)
	return math.Round(nanoseconds/1000*grid) / grid
}

func (b *builder) closeFrom(depth int) {
	for _, f := range b.open[depth:] {
		b.end(f.event, f.start)
	}
	b.open = b.open[:depth]
}
