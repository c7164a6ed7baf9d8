package viz

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"frepl/ipu/profile"
)

func TestAVectorsMapHidesNoTile(t *testing.T) {
	shown := plainScreen.TensorTiles(wholeChip, "v", linear(counting(3000), wholeChip))
	for tile := range ceilDiv(3000, 32) {
		expect(t, shown, fmt.Sprintf(`│%d\b`, tile))
	}
	// With 1,472 there is no room for each, so the boxes must cover them without a gap.
	next := 0
	whole := plainScreen.TensorTiles(wholeChip, "v", linear(counting(32*1472), wholeChip)).String()
	for _, box := range regexp.MustCompile(`│(\d+)-(\d+)`).FindAllStringSubmatch(whole, -1) {
		if box[1] == strconv.Itoa(next) {
			next, _ = strconv.Atoi(box[2])
			next++
		}
	}
	if next != 1472 {
		t.Errorf("the boxes stop before tile %d:\n%s", next, whole)
	}
}

func TestALegendHasOnlyTheMarksOfItsMap(t *testing.T) {
	for _, count := range []int{3000, 40_000} {
		shown := Screen{Width: 80, Color: true}.TensorTiles(wholeChip, "v", linear(counting(count), wholeChip))
		legend, rest := shown[len(shown)-1].Line.String(), shown[len(shown)-4:len(shown)-1].String()
		for _, mark := range "·:▮▀" {
			if strings.ContainsRune(legend, mark) != strings.ContainsRune(shown[9:len(shown)-1].String(), mark) &&
				mark != '·' {
				t.Errorf("%c is not in both the legend, %s, and the map:\n%s", mark, legend, rest)
			}
		}
	}
}

func TestTheFullestTileHasTheMostRed(t *testing.T) {
	p := emptyProfile(mk2(4, 1, 1))
	p.Memory.Peak = []int{3 * capacity, capacity + 1, 2 * capacity, capacity}
	p.Memory.Categories.Variables = p.Memory.Peak
	red := map[int]int{} // by column
	for _, row := range plainScreen.Memory(p)[3:] {
		for column, glyph := range []rune(row.Line.String()) {
			if glyph == 'X' {
				red[column]++
			}
		}
	}
	if first, second, third, last := red[10], red[18], red[26], red[34]; first != 2*third || third <= second ||
		second != 1 || last != 0 {
		t.Errorf("the tiles have %d, %d, %d and %d red rows", first, second, third, last)
	}
}

func TestBandsKeepToIPUs(t *testing.T) {
	target := mk2(10, 3, 1)
	for n, want := range map[int]string{2: "[0-19 20-29]", 4: "[0-9 10-19 20-29]",
		7: "[0-4 5-9 10-14 15-19 20-24 25-29]"} {
		if got := fmt.Sprint(TileRange{0, 30}.bands(target, n)); got != want {
			t.Errorf("%d bands: got %s, want %s", n, got, want)
		}
	}
}

func TestNothingFoldedAwayCostsMoreThanWhatIsShown(t *testing.T) {
	a := author{runs: 1}
	var main []profile.Node
	for line := range 15 {
		main = append(main, a.op(fmt.Sprint("small", line), line, 4)...)
	}
	a.scope = "inner"
	for line := range 30 {
		main = append(main, a.op(fmt.Sprint("large", line), 100+line, 4000+4*(line*7%30))...)
	}
	shown := plainScreen.Program([]profile.Node{{Type: "Sequence", Label: "main", Children: main}}, nil)
	expect(t, shown, `large17 `, `large4 `, `15 more`) // the two largest: 17 × 7 and 4 × 7 leave 29 and 28
}

func TestElements(t *testing.T) {
	for want, runs := range map[string][]profile.Interval{
		"[1:3, 2:4]":       {{Begin: 12, End: 14}, {Begin: 22, End: 24}},
		"[1:3, 0:10]":      {{Begin: 10, End: 30}},
		"[3, 5:7]":         {{Begin: 35, End: 37}},
		"[0, 8] to [1, 2]": {{Begin: 8, End: 13}},
		"2 of [0:4, 1:3]":  {{Begin: 1, End: 2}, {Begin: 32, End: 33}},
		"all":              {{Begin: 0, End: 40}},
	} {
		if got := Elements([]int{4, 10}, runs); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
