package viz

import (
	"fmt"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// These are the parts of a comparison that say how much work a machine does in a second.

// rates adds the samples a second, if either side has counted any. Here more is better.
func (c *comparison) rates(left, right float64) {
	if left == 0 && right == 0 {
		return
	}
	shown := func(rate float64) text.Line {
		if rate == 0 {
			return text.Dim.Line("-")
		}
		return text.Normal.Line(units.Rate(rate))
	}
	var change text.Line
	switch {
	case left == 0 || right == 0:
	case left == right:
		change = text.Dim.Line("same")
	case left < right:
		change = text.Good.Linef("%.2f×", right/left)
	default:
		change = text.Warning.Linef("%.2f×", right/left)
	}
	c.Add(text.Strong.Line("samples/s"), shown(left), shown(right), change)
}

// runsPerSecond is how often a machine could run all that it has, counting each replica.
func runsPerSecond(p *profile.Profile) float64 {
	if p.Cycles.Total == 0 {
		return 0
	}
	return float64(p.Target.Replicas) * p.Target.ClockHz / float64(p.Cycles.Total)
}

// useOfIPUs says what came of another number of IPUs, which the figures of one replica do not show.
func useOfIPUs(left, right *profile.Profile) (sentences []string) {
	from, to := left.Target, right.Target
	if from.Replicas != to.Replicas && runsPerSecond(left) > 0 && runsPerSecond(right) > 0 {
		sentence := "Memory and cycles are one replica's, and each replica runs the whole program on its own data."
		if left.Rate() == 0 || right.Rate() == 0 {
			sentence += fmt.Sprintf(" So %s against %d is %.2f× the work in a second; fr.countSamples makes that samples.",
				units.Count(to.Replicas, "replica"), from.Replicas, runsPerSecond(right)/runsPerSecond(left))
		}
		sentences = append(sentences, sentence)
		if to.IPUs > from.IPUs && ipusOf(to) == ipusOf(from) && !isPipelined(right.IPUs) {
			sentences = append(sentences, fmt.Sprintf("To share one program out among the %d IPUs, add --replicas 1.", to.IPUs))
		}
	}
	if ipusOf(to) <= ipusOf(from) {
		return sentences
	}
	used := 0
	for _, chip := range right.IPUs {
		if chip.Busy > 0 {
			used++
		}
	}
	switch {
	case used == 0:
	case used < ipusOf(to):
		sentence := fmt.Sprintf("The program uses only %d of a replica's %d IPUs. Give the others stages", used, ipusOf(to))
		if to.IPUs%used == 0 {
			sentence += fmt.Sprintf(", or make them replicas with --replicas %d", to.IPUs/used)
		}
		sentences = append(sentences, sentence+".")
	case !isPipelined(right.IPUs) && right.Cycles.Link > 0:
		sentences = append(sentences, fmt.Sprintf("The links between IPUs take %s of the time. "+
			"fr.pipeline keeps each layer on one IPU, and sends only its result.",
			units.Percent(right.Cycles.Link, right.Cycles.Total)))
	}
	return sentences
}

// ratePhrase has the samples a second for a view's headline, if any were counted.
func ratePhrase(schedule profile.Schedule) []text.Line {
	if schedule.Throughput == nil || schedule.Throughput.SamplesPerSecond == 0 {
		return nil
	}
	return []text.Line{text.Strong.Line(units.Rate(schedule.Throughput.SamplesPerSecond) + " samples/s")}
}
