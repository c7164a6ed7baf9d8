package viz

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

// A family is things whose names differ only in their numbers, as those of a network's layers do.

// unnumbered is what the names of a family have in common.
func unnumbered(name string) string {
	common := make([]byte, 0, len(name))
	for i := range len(name) {
		if c := name[i]; c < '0' || c > '9' {
			common = append(common, c)
		} else if len(common) == 0 || common[len(common)-1] != '0' {
			common = append(common, '0')
		}
	}
	return string(common)
}

var digits = regexp.MustCompile(`[0-9]+`)

// familyName gives a range for each number that differs among a family's names: "layer0…23/w1".
func familyName[T any](members []T, nameOf func(T) string) string {
	byValue := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
	first := nameOf(members[0])
	least, most := digits.FindAllString(first, -1), digits.FindAllString(first, -1)
	for _, member := range members[1:] {
		for i, n := range digits.FindAllString(nameOf(member), len(least)) {
			least[i], most[i] = slices.MinFunc([]string{least[i], n}, byValue),
				slices.MaxFunc([]string{most[i], n}, byValue)
		}
	}
	i := -1
	return digits.ReplaceAllStringFunc(first, func(n string) string {
		if i++; least[i] == most[i] {
			return n
		}
		return least[i] + "…" + most[i]
	})
}

// familyOf is equal for the places that one line makes in each layer.
func familyOf(p profile.Place) profile.Place {
	p.Scope, p.Stage, p.Call = unnumbered(p.Scope), unnumbered(p.Stage), 0
	return p
}

// times marks a row that stands for several.
func times(n int) text.Line {
	if n <= 1 {
		return nil
	}
	return text.Dim.Line(" ×" + units.Exact(n))
}
