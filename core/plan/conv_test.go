package plan

import (
	"testing"

	"frepl/ipu/dtype"
	"frepl/ipu/target"
	"frepl/ipu/window"
)

func wholeChip(t testing.TB) Machine {
	chip, err := target.New("mk2", 0, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return Machine{Target: chip, Range: chip.AllTiles()}
}

// square is a float16 convolution whose padding keeps the size of its square images.
func square(batch, size, groups, in, out, kernel int) Convolution {
	axis := window.Axis{In: size, Out: size, Kernel: kernel, Stride: 1, Dilation: 1, Offset: -(kernel / 2), Spacing: 1}
	return Convolution{
		Groups: groups, Batch: batch, InChannels: in, OutChannels: out, Axes: [...]window.Axis{window.Point(), axis, axis},
		DType: dtype.Float16, Partials: dtype.Float32, Proportion: DefaultProportion,
	}
}

func forWeights(c Convolution) Convolution {
	c.Batch, c.InChannels = c.InChannels, c.Batch
	for d, axis := range c.Axes {
		c.Axes[d] = axis.ForWeights()
	}
	return c
}

func inFloat32(c Convolution) Convolution {
	c.DType = dtype.Float32
	return c
}

func TestEachMethodWinsWhereItSuits(t *testing.T) {
	for name, c := range map[string]struct {
		problem Convolution
		suits   func(ConvMethod) bool
	}{
		"many channels": {square(4, 28, 1, 256, 256, 3), func(m ConvMethod) bool { return m.Unit == AMP && !m.Expanded }},
		"one channel":   {square(4, 112, 1, 1, 256, 4), func(m ConvMethod) bool { return m.Unit == AMP && m.Expanded }},
		"depthwise":     {square(4, 112, 32, 1, 1, 3), func(m ConvMethod) bool { return m.Unit == SLIC }},
		"depthwise weights": {
			forWeights(square(4, 112, 32, 1, 1, 3)), func(m ConvMethod) bool { return m.Unit == VMAC },
		},
		"small float32 groups": {
			inFloat32(square(4, 56, 64, 2, 2, 3)), func(m ConvMethod) bool { return m.Unit == AMP && m.GroupsAtOnce > 1 },
		},
		"a dot product": {square(1, 1, 1, 1<<20, 1, 1), func(m ConvMethod) bool { return m.Unit == HMAC }},
	} {
		if p := PlanConv(wholeChip(t), c.problem, 1)[0]; !c.suits(p.ConvMethod) {
			t.Errorf("%s: the method is %v", name, p.ConvMethod)
		}
	}
}

func TestLessRoomCostsSlices(t *testing.T) {
	problem := square(16, 56, 1, 256, 256, 3)
	roomy := PlanConv(wholeChip(t), problem, 1)[0]
	problem.Proportion = 0.05
	tight := PlanConv(wholeChip(t), problem, 1)[0]
	if roomy.Series != unsplit() || roomy.TemporaryBytes <= tight.Bound() {
		t.Errorf("with room it has the slices %v and %d bytes", roomy.Series, roomy.TemporaryBytes)
	}
	if tight.TemporaryBytes > tight.Bound() || tight.Cycles <= roomy.Cycles || tight.Cycles > 2*roomy.Cycles {
		t.Errorf("within %d bytes it takes %d bytes and %d cycles, against %d cycles",
			tight.Bound(), tight.TemporaryBytes, tight.Cycles, roomy.Cycles)
	}
}

// The search skips most splits. Going through all of them must not find a much quicker one.
func TestSearchIsNearTheBestSplit(t *testing.T) {
	m := wholeChip(t)
	m.Range.End = 96
	for _, problem := range []Convolution{square(2, 14, 1, 64, 48, 3), forWeights(square(2, 14, 1, 24, 48, 3))} {
		chosen := PlanConv(m, problem, 1)[0]
		p, quickest := *chosen, chosen.Cycles
		for _, method := range p.methods() {
			p.useMethod(method)
			choices := make([][]int, ConvDims)
			for d := range choices {
				choices[d] = splits(ceilDiv(p.sizes[d], p.grains[d]), m.Range.Len())
			}
			eachCombination(choices, p.Tiles[:], m.Range.Len(), func() {
				block := p.largestBlock()
				p.estimate(&block)
				quickest = min(quickest, p.Cycles)
			})
		}
		if float64(chosen.Cycles) > 1.05*float64(quickest) {
			t.Errorf("the search finds %d cycles, but there is a plan of %d", chosen.Cycles, quickest)
		}
	}
}
