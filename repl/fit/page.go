package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
	"frepl/viz/units"
)

const mostRows = 6

// Page shows the table of plans, and then the best one or what is in the way. withScript adds its JavaScript.
func (r *Result) Page(screen viz.Screen, withScript bool) text.Page {
	out, best := screen.Builder(), r.Plans[0]
	task := "Inference"
	if r.trains {
		task = "Training"
	}
	out.Facts(text.Strong.Line(r.title), text.Normal.Linef("%s on %d × %s", task, best.IPUs, r.chip.Name),
		text.Normal.Line(units.Count(len(r.Plans), "set-up")+" built"))
	table := r.table()
	out.Append(table.Layout(out.Width))
	out.Say(text.Dim, "split: the blocks in each stage · a tile has "+units.Bytes(r.chip.BytesPerTile))
	out.Blank()
	if best.Fits {
		r.sayBest(out)
	} else {
		r.sayObstacle(out)
	}
	for _, note := range r.Notes {
		out.Point(note)
	}
	page := out.Page()
	if best.Fits && withScript {
		page = append(page, r.scriptPage()...)
	}
	if best.Fits && best.PopTorch != "" {
		page = append(page, codePage("For PopTorch", best.PopTorch)...)
	}
	return page
}

func (r *Result) scriptPage() text.Page {
	best := r.Plans[0]
	if !r.isScript {
		return codePage("The script", best.Script)
	}
	page := codePage("Put this above your code; -o PLAN.js writes both", best.Script)
	if best.Ending != "" {
		page = append(page, codePage("And this below it", best.Ending)...)
	}
	return page
}

// codePage is never cut to the screen's width, so that it can be copied.
func codePage(title, source string) text.Page {
	return append(text.Lines(nil, text.Strong.Line(title)), text.Normal.Page(strings.TrimSuffix(source, "\n"))...)
}

func (r *Result) table() text.Table {
	table := text.Table{Columns: []text.Column{
		{Title: "samples/s", Right: true}, {Title: "fullest", Right: true}, {Title: "replicas", Right: true},
		{Title: "split", ShrinkTo: 9}, {Title: "batch", Right: true}, {Title: "recompute", Optional: 1},
		{Title: "state", Optional: 2}, {Title: "proportion", Optional: 3}, {},
	}}
	for _, p := range r.rows() {
		speed, fullest := text.Normal.Line(rate(p.SamplesPerSecond)), text.Good.Line(units.Bytes(p.FullestTile))
		if !p.Fits {
			speed, fullest = text.Bad.Line("no fit"), text.Bad.Line(units.Bytes(p.FullestTile))
		}
		var batch, recompute, state, proportion string
		if p.MicroBatch > 0 {
			batch = fmt.Sprint(p.MicroBatch)
		}
		if r.trains {
			recompute, state = p.recomputeWord(), p.State
		}
		if p.Sharded {
			state += fmt.Sprintf(" ÷%d", p.Replicas)
		}
		if p.Proportions != nil {
			proportion = spanOf(slices.Min(p.Proportions), slices.Max(p.Proportions))
		}
		var remarks []string
		if p.AsWritten {
			remarks = append(remarks, "as written")
		}
		if p.OverlapIO {
			remarks = append(remarks, "overlapIo")
		}
		cells := []text.Line{speed, fullest}
		for _, cell := range []string{
			fmt.Sprint(p.Replicas), p.split(), batch, recompute, state, proportion, strings.Join(remarks, ", "),
		} {
			cells = append(cells, text.Normal.Line(cell))
		}
		table.Add(cells...)
	}
	return table
}

// rows picks the plans to show: the best of each number of stages and the script as written, then the next best.
func (r *Result) rows() []Plan {
	// Plans that differ only in an option that made no difference would tell nothing.
	plans := slices.CompactFunc(slices.Clone(r.Plans), func(a, b Plan) bool {
		return a.SamplesPerSecond == b.SamplesPerSecond && a.FullestTile == b.FullestTile && !a.AsWritten && !b.AsWritten
	})
	shown, stages := map[int]bool{}, map[int]bool{}
	for i, p := range plans {
		if p.AsWritten || !stages[p.ipusUsed()] && len(shown) < mostRows-1 {
			shown[i], stages[p.ipusUsed()] = true, true
		}
	}
	var rows []Plan
	spare := mostRows - len(shown)
	for i, p := range plans {
		if shown[i] || spare > 0 {
			rows = append(rows, p)
		}
		if !shown[i] {
			spare--
		}
	}
	return rows
}

func (r *Result) sayBest(out *text.Builder) {
	best := r.Plans[0]
	out.Say(text.Strong, fmt.Sprintf("The quickest has %s. A run is %s.",
		best.summary(), english.Plural(best.MicroBatches, "micro batch", "micro batches")))
	if best.AsWritten {
		out.Say(text.Normal, "That is the code as it is written.")
	}
	for _, stage := range best.Stages {
		out.Say(text.Normal, fmt.Sprintf("IPU %d: %s", stage.IPU, stretch(stage.Blocks)))
	}
	if float64(best.FullestTile)*(1+profile.MemoryError) > float64(r.chip.BytesPerTile) {
		out.Point(fmt.Sprintf("It fits by less than the model's error of ±%.0f%%, so a real compile may not.",
			100*profile.MemoryError))
	}
}

func (r *Result) sayObstacle(out *text.Builder) {
	best, o := r.Plans[0], r.Obstacle
	out.Say(text.Bad, fmt.Sprintf("Nothing that was tried fits %s.", units.Count(best.IPUs, "IPU")))
	holder := fmt.Sprintf("IPU %d", o.IPU)
	if o.Blocks != nil {
		holder += ", with " + stretch(o.Blocks) + ","
	}
	out.Say(text.Normal, fmt.Sprintf("In the nearest, %s is over by %s. Its fullest tile has %s of variables, "+
		"%s of gradients, stashes and other temporaries, and %s of code. The largest part is %s, with %s.",
		holder, units.Bytes(best.FullestTile-r.chip.BytesPerTile), units.Bytes(o.Variables),
		units.Bytes(o.Temporaries), units.Bytes(o.Code), o.Largest, units.Bytes(o.LargestSize)))
	switch {
	case r.Larger != nil:
		out.Say(text.Strong, fmt.Sprintf("--ipus %d would do: a set-up with %s fits, at %s samples/s.",
			r.Larger.IPUs, r.Larger.summary(), rate(r.Larger.SamplesPerSecond)))
	case r.mostTried > best.IPUs:
		out.Say(text.Strong, fmt.Sprintf("Nothing was found for up to %d IPUs either.", r.mostTried))
	default:
		out.Say(text.Strong, "More IPUs would not help: a replica has no more blocks to spread over them.")
	}
}

func (s Setup) summary() string {
	summary := units.Count(s.Replicas, "replica") + " of " + units.Count(s.ipusUsed(), "IPU")
	if s.MicroBatch > 0 {
		summary += fmt.Sprintf(" and a micro batch of %d", s.MicroBatch)
	}
	return summary
}

func (p Plan) split() string {
	counts := make([]string, len(p.Stages))
	for i, stage := range p.Stages {
		counts[i] = fmt.Sprint(len(stage.Blocks))
	}
	return strings.Join(counts, "|")
}

func (s Settings) recomputeWord() string {
	switch {
	case !s.Recompute:
		return "no"
	case s.RecomputeLast:
		return "yes"
	}
	return "not last"
}

func stretch(blocks []string) string {
	first, last := blocks[0], blocks[len(blocks)-1]
	if strings.IndexAny(first, "0123456789") == 0 { // as in an nn.Sequential
		first = "module " + first
	}
	switch len(blocks) {
	case 1:
		return first
	case 2:
		return first + " and " + last
	}
	return first + " to " + last
}

func spanOf(least, most float64) string {
	if least == most {
		return fmt.Sprint(least)
	}
	return fmt.Sprint(least, "–", most)
}

func rate(samplesPerSecond float64) string {
	if samplesPerSecond < 100 {
		return fmt.Sprintf("%.3g", samplesPerSecond)
	}
	return units.Exact(int(math.Round(samplesPerSecond)))
}
