package viz

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Drift says where a run first left its float32 twin, how, and what cures that. of names the tensor asked about, if
// any.
func (s Screen) Drift(of string, drift profile.Drift, quote Quote) text.Page {
	out := s.page()
	var final text.Line
	if drift.Final != nil {
		final = text.Normal.Linef("%s is now off by %s", of, errorText(*drift.Final))
	}
	switch {
	case drift.Steps == 0 && of != "":
		out.Say(text.Normal, "No step with float16 or FP8 leads to "+of+", so it has nothing to drift from.")
		return out.Page()
	case drift.Steps == 0:
		out.Say(text.Normal, "No step that has run uses float16 or FP8, so there is nothing to compare.")
		return out.Page()
	case len(drift.Departures) == 0:
		out.Facts(text.Good.Line("No drift"),
			text.Normal.Line(units.Count(drift.Steps, "step")+" compared with float32"),
			text.Normal.Line("the worst is off by "+errorText(drift.Worst)), final)
		return out.Page()
	}

	first := drift.Departures[0]
	var run text.Line
	if first.Run > 1 {
		run = text.Normal.Line("in its run " + units.Exact(first.Run))
	}
	kind := text.Bad.Line(driftNames[first.Kind])
	out.Facts(text.Join(kind, text.Normal.Line(" in "), text.Strong.Line(first.Path())).CutPath(out.Width), run, final)
	out.AddFor(sourceID(first.Source), quote.line(first.Source))
	out.Say(text.Normal, whatHappened(first))
	if at := first.ShowsAt; at != nil {
		out.Say(text.Normal, fmt.Sprintf("That does harm in %s, at %s, whose result is then not finite.", at.Path(),
			shortSource(at.Source)))
	}
	for _, cure := range curesFor(first) {
		out.Point(cure)
	}
	out.laterDepartures(drift.Departures[1:])
	return out.Page()
}

var driftNames = [...]string{
	profile.Overflow: "Overflow", profile.Underflow: "Underflow", profile.Rounding: "Rounding",
	profile.LostUpdate: "Rounding", profile.LostNumber: "Underflow",
}

func errorText(relative float64) string {
	switch {
	case !isFinite(relative):
		return "everything"
	case relative == 0:
		return "0%"
	}
	return strconv.FormatFloat(100*relative, 'g', 3, 64) + "%"
}

func whatHappened(d profile.Departure) string {
	example := fmt.Sprintf("%s, where float32 gives %s.", units.Number(d.Narrow), units.Number(d.Wide))
	if len(d.Shape) > 0 {
		example = "Element " + units.Shape(IndexOf(d.Shape, d.Position)) + " is " + example
	} else {
		example = "It is " + example
	}
	some := units.Exact(d.Affected) + " of " + units.Count(d.Count, "element")
	switch d.Kind {
	case profile.Overflow:
		return fmt.Sprintf("%s: past %s, the largest %s. %s", some, units.Number(d.Limit), d.DType, example)
	case profile.Underflow:
		return fmt.Sprintf("%s: below %s, where %s runs out of digits. %s", some, units.Number(d.Limit), d.DType,
			example)
	case profile.LostNumber:
		return fmt.Sprintf("The number %s is 0 in %s, whose smallest is %s.", units.Number(d.Wide), d.DType,
			units.Number(d.Limit))
	case profile.LostUpdate:
		return fmt.Sprintf("%s of the change to a variable is rounded away, because it is small beside the value. %s",
			errorText(d.Error), example)
	}
	return fmt.Sprintf("The result is off by %s, and more than %s is not expected. %s",
		errorText(d.Error), errorText(d.Tolerance), example)
}

func curesFor(d profile.Departure) (cures []string) {
	widen := `Do this step in float32: call .astype("float32") on its operands, and narrow the result once it is in range.`
	isFloat8 := strings.HasPrefix(d.DType, "float8")
	switch {
	case d.Kind == profile.LostNumber:
		return []string{"Use a larger number, or do this step in float32."}
	case d.Kind == profile.LostUpdate:
		return []string{
			"Keep the variable in float32, and narrow a copy for the arithmetic.",
			"Or turn on fr.rng.stochasticRounding(true), under which small changes are right on average.",
		}
	case d.NarrowPartials:
		return []string{`It adds up in ` + d.DType + `. Give it {partials: "float32"}.`}
	case d.Kind == profile.Overflow && isFloat8:
		return []string{fmt.Sprintf("Raise the tensor's scale by %d.", int(math.Ceil(math.Log2(d.Largest/d.Limit))))}
	case d.Kind == profile.Underflow && isFloat8:
		return []string{"Lower the tensor's scale, so that its values fill the type's range."}
	case d.Kind == profile.Overflow && d.Backward:
		return []string{"If the loss is scaled, lower the loss scale.", widen}
	case d.Kind == profile.Underflow && d.Backward:
		return []string{fmt.Sprintf("Use a loss scale of about %s: multiply the loss by it before backward, "+
			"and divide the gradients by it in float32. The optimisers of fr.optim take lossScale.",
			units.Exact(lossScaleFor(d)))}
	case d.Kind == profile.Rounding:
		return []string{"Do this step, and those that feed it, in float32: it magnifies their rounding, or adds much of its own."}
	}
	return []string{widen}
}

// lossScaleFor is the power of two that brings the largest of some gradients to about 1, or the largest that a float16
// loss can be multiplied by.
func lossScaleFor(d profile.Departure) int {
	return 1 << min(max(int(math.Round(-math.Log2(d.Largest))), 1), 15)
}

func (p *page) laterDepartures(later []profile.Departure) {
	later = slices.DeleteFunc(slices.Clone(later), func(d profile.Departure) bool { return d.ShowsAt != nil })
	table := text.Table{Columns: []text.Column{
		{Title: "after that", Path: true, ShrinkTo: 20}, {Title: "off by", Right: true}, {Optional: 2},
		{Title: "source", Optional: 1},
	}}
	shown := rowsFor(len(later), min(p.Room()-2, 8))
	for _, d := range later[:shown] {
		var kind text.Line
		if d.Kind != profile.Rounding { // which may only be the first one's error, passed on
			kind = text.Warning.Line(strings.ToLower(driftNames[d.Kind]))
		}
		table.AddFor(stepID(d.Place), text.Normal.Line(d.Path()), text.Normal.Line(errorText(d.Error)), kind,
			SourceText(d.Source))
	}
	if rest := len(later) - shown; rest > 0 {
		table.Add(text.Dim.Line(units.Exact(rest) + " more"))
	}
	if len(later) > 0 {
		p.Blank()
		p.Append(table.Layout(p.Width))
	}
}
