package viz

import (
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
)

// byCall splits each superstep into one for each chain of calls that led to it.
func byCall(steps []profile.Superstep) []profile.Superstep {
	var split []profile.Superstep
	for _, s := range steps {
		if s.Charges == nil {
			split = append(split, s)
			continue
		}
		for _, charge := range s.Charges() {
			s.Scope, s.Runs, s.Via = charge.Scope, charge.Runs, strings.Join(charge.Callers, "\n")
			split = append(split, s)
		}
	}
	return split
}

// withCallers has each superstep under its own line, and again under each line that called it.
func withCallers(steps []profile.Superstep) []profile.Superstep {
	var all []profile.Superstep
	for _, s := range steps {
		lines := append(s.Callers(), s.Source)
		slices.Sort(lines)
		for _, line := range slices.Compact(lines) {
			s.Source = line
			all = append(all, s)
		}
	}
	return all
}

// callText is a line and the nearest of its callers, without the name of a file that they all share.
func callText(p profile.Place, file string) text.Line {
	const mostCallers = 2
	lines := slices.Compact(append([]string{p.Source}, p.Callers()...))
	shown := SourceText(strings.TrimPrefix(lines[0], file))
	for _, caller := range lines[1:min(len(lines), 1+mostCallers)] {
		shown = text.Join(shown, text.Dim.Line(" ← "), SourceText(strings.TrimPrefix(caller, file)))
	}
	return shown
}
