package viz

import (
	"fmt"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Pause shows the superstep that a paused pass has just run: where it is, what the tiles did, and what it wrote.
func (s Screen) Pause(target profile.Target, pause profile.Pause, quote Quote) text.Page {
	out, step := s.page(), pause.Step
	if step == nil {
		out.Say(text.Dim, "The pass is between two supersteps. :next runs one.")
		return out.Page()
	}
	out.Facts(text.Join(text.Strong.Line("Superstep "+units.Exact(pause.Number)), text.Spaces(2),
		text.Normal.Line(step.Path())), text.Normal.Line(units.Count(step.Cycles, "cycle")),
		text.Dim.Line(units.Exact(pause.Cycles)+" so far"))
	out.Add(quote.line(step.Source))
	var turns []text.Line
	for _, loop := range pause.Loops {
		turn := "turn " + units.Exact(loop.Turn)
		if loop.Of > 0 {
			turn += " of " + units.Exact(loop.Of)
		}
		turns = append(turns, text.Join(text.Normal.Line(turn), text.Dim.Line(" at "), SourceText(loop.Source)))
	}
	out.Facts(turns...)

	once := *step
	once.Runs = 1
	spent := effortOf([]profile.Superstep{once}, out.inView(target))
	out.timeline([]timed{{once, 1}}, target, spent.busiest, 5)
	var phases []text.Line
	for _, phase := range step.Phases {
		shown := fmt.Sprintf(" %s %s", phase.Kind, units.Exact(phase.Cycles))
		if phase.Bytes > 0 {
			shown += " (" + units.Bytes(phase.Bytes) + ")"
		}
		phases = append(phases, text.Join(out.activityMark(activityOf[phase.Kind]), text.Normal.Line(shown)))
	}
	out.Add(text.Flow(out.Width, text.Spaces(2), phases)...)
	out.shares("wrote", pause.Wrote, 3, nameWidth(pause.Wrote))
	if pause.Number <= 1 {
		out.Facts(text.Dim.Line(":next"), text.Dim.Linef(":tile %d", spent.busiest), text.Dim.Line(":continue [WORD]"),
			text.Dim.Line(":undo abandons the pass"))
	}
	return out.Page()
}

// PassEnd says that a paused pass has finished, and as which cell it is kept.
func (s Screen) PassEnd(pause profile.Pause, cell int, code string) text.Page {
	out := s.page()
	out.Facts(text.Strong.Line("Finished"), text.Normal.Line(units.Count(pause.Number, "superstep")),
		text.Normal.Line(units.Count(pause.Cycles, "cycle")), text.Dim.Linef("kept as cell %d: %s", cell, code))
	return out.Page()
}

// TileStep shows one tile's part in the superstep at which a pass is paused, and what it holds now.
func (s Screen) TileStep(target profile.Target, pause profile.Pause, t profile.TileStep) text.Page {
	out, name := s.page(), "T"+TileName(t.Tile, target)[1:]
	switch step := pause.Step; {
	case step == nil:
		out.Facts(text.Join(text.Strong.Line(name), text.Normal.Line(" after superstep "+units.Exact(pause.Number))))
	case pause.Failed:
		out.Facts(text.Join(text.Strong.Line(name), text.Bad.Line(" in the step that failed")),
			text.Normal.Line(step.Path()), SourceText(step.Source))
	default:
		out.Facts(text.Join(text.Strong.Line(name), text.Normal.Line(" in superstep "+units.Exact(pause.Number))),
			text.Normal.Line(step.Path()), SourceText(step.Source))
	}
	names := nameWidth(slices.Concat(t.Read, t.Wrote, t.Holds))
	if pause.Step != nil {
		out.tileWork(*pause.Step, t, max(target.Tiles, t.Tile+1))
		out.shares("read", t.Read, 4/out.shareRows()+1, names)
		out.shares("wrote", t.Wrote, 2, names)
	}
	if vertices := sumOf(t.Ran, func(v profile.Vertices) int { return v.Count }); vertices > 1 {
		out.headed("", text.Dim.Linef("by %s vertices, one after another", units.Exact(vertices)))
	}
	if len(t.Holds) == 0 {
		out.Add(text.Join(heading("holds"), text.Dim.Line("no tensor")))
	}
	out.shares("holds", t.Holds, out.Room()/out.shareRows(), names)
	return out.Page()
}

const headingWidth = len("received ")

func heading(word string) text.Line { return text.Dim.Line(word).PadRight(headingWidth) }

// headed adds phrases beside a word.
func (p *page) headed(word string, phrases ...text.Line) {
	p.Hang(heading(word), text.Dotted(p.Width-headingWidth, phrases))
}

func (p *page) tileWork(step profile.Superstep, t profile.TileStep, tiles int) {
	var ran []text.Line
	for _, v := range t.Ran {
		ran = append(ran, text.Join(text.Normal.Line(v.Codelet), times(v.Count)))
	}
	if ran == nil {
		ran = []text.Line{text.Dim.Line("no vertex")}
	}
	var spent activityCycles
	received, sentBytes := t.Received, 0
	var sent []text.Line
	for _, s := range t.Sent[:min(len(t.Sent), 3)] {
		sent = append(sent, text.Join(text.Normal.Line(s.Name),
			text.Dim.Line(" to "+TileList(s.Peers))).CutPath(p.Width-headingWidth))
	}
	if more := len(t.Sent) - len(sent); more > 0 {
		sent = append(sent, text.Dim.Line(units.Exact(more)+" more"))
	}
	for _, phase := range step.Phases {
		busy := busyIn(phase).total(TileRange{t.Tile, t.Tile + 1})
		spent[activityOf[phase.Kind]] += float64(busy)
		spent[waiting] += float64(phase.Cycles - busy)
		bytesOut := at(phase.Sent.Values, t.Tile-phase.Sent.First)
		sentBytes += bytesOut
		if far := map[profile.Kind]string{profile.KindHost: "the host",
			profile.KindLink: "other replicas"}[phase.Kind]; far != "" {
			if bytes := at(phase.Received.Values, t.Tile-phase.Received.First); bytes > 0 {
				received = append(received, profile.Share{Name: "from " + far, Bytes: bytes})
			}
			if bytesOut > 0 {
				sent = append(sent, text.Dim.Line("to "+far))
			}
		}
	}
	p.headed("ran", ran...)
	var cycles []text.Line
	for a, n := range spent {
		if n > 0 {
			cycles = append(cycles, text.Join(activities[a].style.Line(activities[a].name),
				text.Normal.Line(" "+units.Exact(int(n)))))
		}
	}
	p.headed("cycles", cycles...)
	p.received(received)
	if sentBytes > 0 {
		p.headed("sent", append([]text.Line{text.Normal.Line(units.Bytes(sentBytes))}, sent...)...)
	}
}

func (p *page) received(shares []profile.Share) {
	word := "received"
	if len(shares) == 0 {
		p.headed(word, text.Dim.Line("nothing"))
	}
	shown := rowsFor(len(shares), 3)
	for _, s := range shares[:shown] {
		row := text.Join(heading(word), text.Normal.Line(units.Bytes(s.Bytes)+" "), text.Normal.Line(s.Name))
		if len(s.Peers) > 0 {
			row = text.Join(row, text.Dim.Line(" from "+TileList(s.Peers)))
		}
		p.Add(row.CutPath(p.Width))
		word = ""
	}
	if shown < len(shares) {
		p.headed("", text.Dim.Linef("%s more", units.Exact(len(shares)-shown)))
	}
}

// TileList names tiles that are few or in a few runs, and otherwise counts them.
func TileList(tiles []int) string {
	var runs []string
	for first, i := 0, 1; i <= len(tiles); i++ {
		if i == len(tiles) || tiles[i] != tiles[i-1]+1 {
			runs, first = append(runs, TileRange{tiles[first], tiles[i-1] + 1}.String()), i
		}
	}
	switch {
	case len(tiles) == 1:
		return "tile " + runs[0]
	case len(runs) > 3:
		return units.Count(len(tiles), "tile")
	}
	return "tiles " + strings.Join(runs, ", ")
}
