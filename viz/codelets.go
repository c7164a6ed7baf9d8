package viz

import (
	"fmt"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// Codelets says where the figures of the user's codelets come from, and which of them are slow on the host.
func (s Screen) Codelets(codelets []profile.Codelet) text.Page {
	const mostNamed = 6
	out := s.page()
	var bases []string
	names := map[string][]string{}
	for _, c := range codelets {
		basis := fmt.Sprintf("cycles %s, FLOPs %s", c.Cycles, c.Flops)
		if c.Cycles == c.Flops {
			basis = fmt.Sprintf("cycles and FLOPs %s", c.Cycles)
		}
		if names[basis] == nil {
			bases = append(bases, basis)
		}
		if !slices.Contains(names[basis], c.Name) {
			names[basis] = append(names[basis], c.Name)
		}
	}
	for _, basis := range bases {
		shown := names[basis][:min(len(names[basis]), mostNamed)]
		list := strings.Join(shown, ", ")
		if more := len(names[basis]) - len(shown); more > 0 {
			list += " and " + units.Count(more, "other")
		}
		out.Say(text.Dim, list+": "+basis+".")
	}
	var slow []string
	for _, c := range codelets {
		line := c.Name + " is interpreted, which is slow on the host, because of " + c.Interpreted + "."
		if c.Interpreted != "" && len(slow) <= mostNamed && !slices.Contains(slow, line) {
			slow = append(slow, line)
		}
	}
	if len(slow) > mostNamed {
		slow[mostNamed] = "… and more, which fr.profile().codelets lists."
	}
	for _, line := range slow {
		out.Say(text.Warning, line)
	}
	return out.Page()
}
