package report

import (
	"cmp"
	"regexp"
	"slices"

	"frepl/ipu/profile"
)

// Tiles is what each tile holds at its peak. Tiles hold much the same things, so each is described once.
type Tiles struct {
	Tensors []tensor `json:"tensors"`
	Peaks   []peak   `json:"peaks"`
	Tiles   []tile   `json:"tiles"`
}

// tensor is one tensor, or those of one line and type whose names differ only in numbers, as repeated layers' do.
type tensor struct {
	Name         string `json:"name"`
	Category     string `json:"category"`
	Source       string `json:"source"`
	Layout       string `json:"layout"`
	LayoutSource string `json:"layoutSource"`
	Type         string `json:"type"`
}

type peak struct {
	Step   string `json:"step"`
	Source string `json:"source"`
}

type tile struct {
	Peak int      `json:"peak"` // an index of Peaks
	Held [][3]int `json:"held"` // an index of Tensors, how many, and their bytes; the largest first
	Rest [2]int   `json:"rest"` // how many smaller tensors are not listed, and their bytes
}

// The rows of all tiles, and of one, are bounded to keep the page small.
const (
	rowsInAll   = 150_000
	rowsOnATile = 200
	leastRows   = 5
)

// ListTiles asks for each of count tiles in turn, so that only one tile's full list is in memory at once.
func ListTiles(count int, holdings func(index int) (profile.Tile, error)) (*Tiles, error) {
	rows := min(max(rowsInAll/count, leastRows), rowsOnATile)
	tensors, peaks, patterns := numbering[tensor]{}, numbering[peak]{}, numberless{}
	all := &Tiles{Tensors: []tensor{}}
	for index := range count {
		listed, err := holdings(index)
		if err != nil {
			return nil, err
		}
		entry := tile{Peak: peaks.of(peak{listed.PeakStep, listed.PeakAt}, &all.Peaks), Held: [][3]int{}}
		for i, g := range fold(listed.Holdings, patterns) {
			if i < rows {
				entry.Held = append(entry.Held, [3]int{tensors.of(g.tensor, &all.Tensors), g.count, g.bytes})
			} else {
				entry.Rest[0] += g.count
				entry.Rest[1] += g.bytes
			}
		}
		all.Tiles = append(all.Tiles, entry)
	}
	return all, nil
}

// Sources lists the lines that the tiles name.
func (t *Tiles) Sources() []string {
	var sources []string
	for _, held := range t.Tensors {
		sources = append(sources, held.Source, held.LayoutSource)
	}
	return sources
}

// numbering gives each distinct value its place in a list.
type numbering[T comparable] map[T]int

func (n numbering[T]) of(value T, list *[]T) int {
	index, known := n[value]
	if !known {
		index = len(*list)
		n[value], *list = index, append(*list, value)
	}
	return index
}

type group struct {
	tensor
	count, bytes int
}

var number = regexp.MustCompile(`\d+`)

// numberless remembers each text with stars for its numbers.
type numberless map[string]string

func (n numberless) of(text string) string {
	pattern, known := n[text]
	if !known {
		pattern = number.ReplaceAllString(text, "*")
		n[text] = pattern
	}
	return pattern
}

// fold groups holdings, the largest group first.
func fold(holdings []profile.Holding, patterns numberless) []group {
	var groups []group
	places := map[tensor]int{}
	for _, h := range holdings {
		alike := tensor{patterns.of(h.Name), h.Category, h.Source, patterns.of(h.Layout), h.LayoutSource, h.Type}
		place, seen := places[alike]
		if !seen {
			place, places[alike] = len(groups), len(groups)
			groups = append(groups,
				group{tensor: tensor{h.Name, h.Category, h.Source, h.Layout, h.LayoutSource, h.Type}})
		}
		g := &groups[place]
		if g.Name != h.Name {
			g.Name = alike.Name
		}
		if g.Layout != h.Layout {
			g.Layout = alike.Layout
		}
		g.count++
		g.bytes += h.Bytes
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(b.bytes, a.bytes) })
	return groups
}
