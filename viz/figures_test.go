package viz

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"frepl/ipu/profile"
	"frepl/viz/text"
	"frepl/viz/units"
)

var plainScreen = Screen{Width: 80}

func expect(t *testing.T, shown text.Page, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(shown.String()) {
			t.Errorf("no %q in:\n%s", pattern, shown)
		}
	}
}

// readGrid reads a chip as a user would: a tile is its row's number plus its column.
func readGrid(shown text.Page) map[int]rune {
	marks := map[int]rune{}
	for _, row := range regexp.MustCompile(`(?m)^ *(\d+) ([·○◔◑◕●█▒X▮◆]+)`).FindAllStringSubmatch(shown.String(), -1) {
		first, _ := strconv.Atoi(row[1])
		for column, mark := range []rune(row[2]) {
			marks[first+column] = mark
		}
	}
	return marks
}

func TestEveryTileIsWhereItsNumberSays(t *testing.T) {
	p := overflowing()
	for _, replicas := range []int{1, 4} {
		p.Target.Replicas = replicas
		for colored, fullest := range map[bool]rune{false: '█', true: '◆'} {
			marks := readGrid(Screen{Width: 80, Color: colored}.Tiles(p))
			if len(marks) != 1472 {
				t.Fatalf("%d tiles are drawn", len(marks))
			}
			for tile, bytes := range p.Memory.Peak {
				mark := marks[tile]
				if (mark == fullest) != (tile == 777) || (mark == 'X' || mark == '▒') != (bytes > capacity &&
					tile != 777) || (mark == '·') != (bytes == 0) {
					t.Errorf("tile %d holds %d bytes but is drawn %c", tile, bytes, mark)
				}
			}
		}
	}
}

func TestAFullerTileIsNeverLighter(t *testing.T) {
	p := emptyProfile(wholeChip)
	p.Memory.Peak = perTile(wholeChip, func(tile int) int { return 100 * tile })
	marks, order := readGrid(plainScreen.Tiles(p)), []rune("·○◔◑◕●█")
	for tile := 1; tile < 1472; tile++ {
		if step := slices.Index(order, marks[tile]) - slices.Index(order, marks[tile-1]); step < 0 || step > 1 {
			t.Fatalf("tile %d is %c after %c", tile, marks[tile], marks[tile-1])
		}
	}
}

func TestEveryIPUIsShown(t *testing.T) {
	for _, ipus := range []int{2, 16, 64} {
		shown := plainScreen.Tiles(network(mk2(1472, ipus, 2), 1, map[int]int{1472: 1 << 20}))
		for ipu := range ipus {
			expect(t, shown, `^IPU `+strconv.Itoa(ipu)+` +`+strconv.Itoa(1472*ipu)+` `)
		}
		expect(t, shown, `tile 1472 \(IPU 1\)`, `^IPU 1 +1472 █.*1\.01 MiB$`, `2 replicas' IPUs: same layout`)
	}
}

func TestMemoryFigures(t *testing.T) {
	p := emptyProfile(mk2(4, 1, 1))
	p.Memory.Categories.Variables = []int{0, 1024, 600 << 10, 0}
	p.Memory.Categories.Temporaries = []int{0, 3072, 200 << 10, 0}
	p.Memory.Peak = []int{0, 4096, 800 << 10, 0}
	expect(t, plainScreen.Memory(p), `DOES NOT FIT: 1 tile over`, `fullest tile 2: 800 KiB · 176 KiB OVER 624 KiB`,
		` 128%$`,
		`variables +600 KiB +75% \S+ +150 KiB +601 KiB`, `peak +800 KiB +201 KiB +804 KiB`, `estimate`)
}

func TestHoldingsThatAreLeftOutAreCounted(t *testing.T) {
	tile := profile.Tile{Index: 3}
	for range 100 {
		tile.Holdings = append(tile.Holdings, profile.Holding{Name: "w", Category: "variables", Bytes: 8})
	}
	shown := plainScreen.TileMemory(network(wholeChip, 1, nil), tile)
	rest := 100 - strings.Count(shown.String(), "█ w ")
	expect(t, shown, strconv.Itoa(rest)+` more +`+strconv.Itoa(8*rest)+` B`)
}

func TestOwnersOfAShortPattern(t *testing.T) {
	target := mk2(16, 1, 1)
	// Evenly spaced samples of a row would all fall on one tile.
	dealt := laidOut(counting(2, 74*16), target, "custom", func(i int) int { return i % 16 })
	expect(t, plainScreen.TensorTiles(target, "t", dealt), `^row 0 │0·*│1·*│2·*│3`, `of 1184 ▸`)
}

func TestLookingAtALayoutReadsNoValues(t *testing.T) {
	calls := 0
	huge := values([]int{1 << 20, 1 << 20}, func(int) float64 { t.Fatal("a value was read"); return 0 })
	huge.TileBytes = perTile(wholeChip, func(int) int { return 1 << 30 })
	huge.TileOf = func(i int) int { calls++; return i >> 30 }
	expect(t, plainScreen.Variables([]Named{{"huge", huge}}), `4\.00 TiB +1,472`)
	expect(t, plainScreen.TensorTiles(wholeChip, "huge", huge), `OVER`)
	if calls > 50_000 {
		t.Errorf("the tiles of %d elements were asked for", calls)
	}
}

func TestProgramFigures(t *testing.T) {
	// 17 runs of 100 sync, 600 exchange and 2,400 compute cycles.
	expect(t, plainScreen.Program(shortProgram(), nil), `multiply +17 +1,700 +10,200 +40,800 +52,700`,
		`Repeat ×17 .*train\.js:4`,
		`max.*\n.*subtract.*\n.*exp.*\n.*sum.*\n.*log.*\n.*subtract`, `input labels.*\n.*main waits here`)
	// 24 layers × 10 runs of gelu's 100 + 375 + 1,500 cycles.
	expect(t, Screen{Width: 100, Height: 100}.Program(transformer(24), nil), `layer0…layer23/ ×24`,
		`gelu +240 +24,000 +90,000 +360k +474k`)
}

func TestALongFlatProgramKeepsItsCostliestStepAndItsTotal(t *testing.T) {
	a, total := author{runs: 1}, 0
	var main []profile.Node
	for line := range 10_000 {
		compute := 4 + 4*(line%7)
		if line == 6000 {
			compute = 40_000
		}
		main = append(main, a.op("add", line, compute)...)
		total += 100 + compute/4 + compute
	}
	main[9000].Waiting = true
	shown := plainScreen.Program([]profile.Node{{Type: "Sequence", Label: "main", Children: main}}, nil)
	expect(t, shown, `50,100 .*train\.js:6000`, `train\.js:9000\n.*main waits`, `^`+units.Exact(total)+` cycles`)
	listed := strings.Count(shown.String(), " add ")
	for _, hidden := range regexp.MustCompile(`([\d,]+) more`).FindAllStringSubmatch(shown.String(), -1) {
		n, _ := strconv.Atoi(strings.ReplaceAll(hidden[1], ",", ""))
		listed += n
	}
	if listed != 10_000 || len(shown) > 23 {
		t.Errorf("%d ops are accounted for:\n%s", listed, shown)
	}
}

func TestAnUnrolledLoopIsFolded(t *testing.T) {
	a := author{runs: 1}
	var main []profile.Node
	for range 500 {
		main = slices.Concat(main, a.op("mul", 2, 40), a.op("add", 3, 8))
	}
	expect(t, plainScreen.Program([]profile.Node{{Type: "Sequence", Children: main}}, nil), `unrolled ×500`,
		`mul +500 +50,000 +5,000 +20,000 +75,000`)
}

func TestTensorValues(t *testing.T) {
	flags := listed(1, 0, 1)
	flags.DType = "bool"
	for _, c := range []struct {
		tensor profile.Tensor
		want   []string
	}{
		{listed(0.5, -1.25), []string{`^\[ 0\.50 -1\.25\]$`, `range -1\.25 to 0\.5 · mean -0\.375`}},
		{listed(1, 1e-9), []string{`^\[ +1 1e-09\]$`}},
		{listed(1e-5, 2.5e-6), []string{`^\[1\.0e-05 2\.5e-06\]$`}},
		{flags, []string{`^\[ true false  true\]$`, `2 true`}},
		{poisoned(counting(1000, 1000), 500_500, math.NaN()), []string{`^\[\[ +0 +1 .* 999\]$`, `999999\]\]$`,
			`\b1 NaN`}},
	} {
		expect(t, plainScreen.Tensor(c.tensor), c.want...)
	}
	for _, shape := range [][]int{{100}, {1000, 1}, {30, 30}, {7, 7, 7}, {5, 5, 5, 5, 5},
		{2, 2, 2, 2, 2, 2, 2, 2, 2, 2}} {
		shown := Screen{Width: 40}.Tensor(gaussian(shape...))
		if len(shown) > 23 || strings.Count(shown.String(), "[") != strings.Count(shown.String(), "]") {
			t.Errorf("%v is too tall, or was cut:\n%s", shape, shown)
		}
	}
}

func TestAPlotMarksEveryNaN(t *testing.T) {
	marks := map[string]string{"line": `^ *NaN +▲`, "histogram": `─\n.*NaN$`, "heat": `^ *\d+ .*N`}
	for kind, mark := range marks {
		for _, tensor := range []profile.Tensor{listed(math.NaN()), listed(1, 2, math.NaN(), 4),
			poisoned(waves(), 32767, math.NaN())} {
			expect(t, plainScreen.Plot("t", tensor, kind), mark, `1 NaN`)
			expect(t, Screen{Width: 40, Color: true}.Plot("t", tensor, kind), mark)
		}
		for _, tensor := range []profile.Tensor{listed(3), listed(7, 7), listed(-math.MaxFloat64, math.MaxFloat64),
			listed(math.Inf(1), math.Inf(-1)), counting(0)} {
			if shown := plainScreen.Plot("t", tensor, kind); strings.Contains(shown.String(), "NaN") {
				t.Errorf("a NaN was made up:\n%s", shown)
			}
		}
	}
}

func TestCompareFigures(t *testing.T) {
	left, right := network(wholeChip, 1, nil), network(wholeChip, 2, map[int]int{5: 1 << 20})
	left.Variables[1].Tiles, right.Variables[1].Tiles = 1, 16
	right.Variables = append(right.Variables, profile.Variable{Name: "added", Bytes: 16384})
	expect(t, plainScreen.Compare("a", "b", left, right), `fits +yes +NO`, `compute +9,000 +18,000 +\+9,000 +\+100%`,
		`head/matMul \(backward\) +4,000 +2,000 +-2,000 +-50%`, `added +0 B +16\.0 KiB +\+16\.0 KiB +new`,
		`b1 +1 +16 +\+15`)
}

func TestCellCost(t *testing.T) {
	before := profile.Summary{Steps: 3, Cycles: 100, FullestBytes: 1024, Capacity: 4096}
	if shown := plainScreen.CellCost(before, before); shown != nil {
		t.Errorf("nothing changed, but got %q", shown)
	}
	after := profile.Summary{Steps: 4, Cycles: 2100, FullestTile: 9, FullestBytes: 3072, Capacity: 4096}
	expect(t, plainScreen.CellCost(before, after),
		`^\+1 step · \+2,000 cycles · \+2\.00 KiB on the fullest tile \(9\), 75% full$`)
}
