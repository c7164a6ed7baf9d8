package report

import (
	"fmt"
	"reflect"
	"testing"

	"frepl/ipu/profile"
)

func TestTilesFoldLayersAndLoseNoBytes(t *testing.T) {
	holdings := []profile.Holding{
		{Name: "layer1/w", Source: "a.js:1", Layout: "like x1", Bytes: 600},
		{Name: "layer2/w", Source: "a.js:1", Layout: "like x2", Bytes: 500},
		{Name: "layer3/w", Source: "a.js:2", Bytes: 700},
	}
	for i := range rowsOnATile {
		holdings = append(holdings, profile.Holding{Name: "small", Source: fmt.Sprint("b.js:", i), Bytes: 4})
	}
	all, err := ListTiles(2, func(int) (profile.Tile, error) { return profile.Tile{Holdings: holdings}, nil })
	if err != nil {
		t.Fatal(err)
	}
	want := []tensor{{Name: "layer*/w", Source: "a.js:1", Layout: "like x*"}, {Name: "layer3/w", Source: "a.js:2"}}
	if !reflect.DeepEqual(all.Tensors[:2], want) || len(all.Tensors) != rowsOnATile {
		t.Errorf("%d tensors, starting %v", len(all.Tensors), all.Tensors[:2])
	}
	if second := all.Tiles[1]; second.Held[0] != [3]int{0, 2, 1100} || second.Held[1] != [3]int{1, 1, 700} ||
		second.Rest != [2]int{2, 8} {
		t.Errorf("the second tile holds %v, and then %v", second.Held[:2], second.Rest)
	}
}
