package kernel

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"frepl/ipu/window"
)

// shuffled is an array of random numbers whose dimensions lie in memory in a random order.
func shuffled(r *rand.Rand, shape ...int) Strided { return inOrder(r, r.Perm(len(shape)), shape) }

func inOrder(r *rand.Rand, innermostFirst, shape []int) Strided {
	s, size := Strided{Shape: shape, Strides: make([]int, len(shape))}, 1
	for _, d := range innermostFirst {
		s.Strides[d] = size
		size *= shape[d]
	}
	s.Data = Words(normals(r, size))
	return s
}

func (s Strided) at(index ...int) float32 {
	at := s.Offset
	for d, i := range index {
		at += i * s.Strides[d]
	}
	return fromBits(s.Data[at])
}

func randomParts(r *rand.Rand, n int) []window.Span {
	if cut := r.IntN(2 * n); cut > 0 && cut < n {
		return []window.Span{{End: cut}, {Begin: cut, End: n}}
	}
	return []window.Span{{End: n}}
}

func randomConvolution(r *rand.Rand) *Convolution {
	c := &Convolution{ChannelBlock: []int{1, 4, 16}[r.IntN(3)], HalfPartials: r.IntN(4) == 0, Continue: r.IntN(5) == 0}
	for d := range c.Axes {
		c.Axes[d] = window.Point()
		if r.IntN(3) <= d {
			c.Axes[d] = window.Axis{
				In: r.IntN(8), Out: 1 + r.IntN(5), Kernel: 1 + r.IntN(3), Offset: r.IntN(5) - 2,
				Stride: 1 + r.IntN(2), Dilation: []int{1, 1, 2, -1}[r.IntN(4)], Spacing: 1 + r.IntN(4)/3,
			}
		}
	}
	a, batch, groups, in, out := &c.Axes, 1+r.IntN(3), 1+r.IntN(2), 1+r.IntN(20), 1+r.IntN(70)
	if r.IntN(3) == 0 {
		groups, in, out = 1+r.IntN(70), 1+r.IntN(2), 1+r.IntN(3)
		a[2].Kernel, a[2].In = 1+r.IntN(20), 1+r.IntN(30)
	}
	c.Input = shuffled(r, batch, a[0].In, a[1].In, a[2].In, groups, in)
	c.Weights = shuffled(r, groups, out, in, a[0].Kernel, a[1].Kernel, a[2].Kernel)
	c.Output = normals(r, batch*a[0].Out*a[1].Out*a[2].Out*groups*out)
	for _, channels := range randomParts(r, in) {
		var list []Slab
		for _, rows := range randomParts(r, a[1].Kernel) {
			for _, cols := range randomParts(r, a[2].Kernel) {
				list = append(list, Slab{channels, [...]window.Span{{End: a[0].Kernel}, rows, cols}})
			}
		}
		c.Slabs = append(c.Slabs, list)
	}
	if r.IntN(8) == 0 {
		c.deepen(r)
	}
	if c.Continue {
		c.FanIns = nil
		c.Slabs = [][]Slab{c.Slabs[0][:1]}
	}
	return c
}

// deepen gives a convolution so many terms that its tiles pause, and adds them in three stages.
func (c *Convolution) deepen(r *rand.Rand) {
	const lists, slabsEach, channelsEach = 6, 2, 29
	a, in, out := &c.Axes, lists*slabsEach*channelsEach, 1+r.IntN(70)
	a[0], a[2] = window.Point(), window.Axis{In: 4, Out: 4, Kernel: 3, Offset: -1, Stride: 1, Dilation: 1, Spacing: 1}
	c.Input, c.Weights = shuffled(r, 1, 1, a[1].In, a[2].In, 1, in), shuffled(r, 1, out, in, 1, a[1].Kernel, a[2].Kernel)
	c.Output = normals(r, a[1].Out*a[2].Out*out)
	c.Slabs, c.FanIns = make([][]Slab, lists), []int{3, 2}
	for i := range lists * slabsEach {
		channels := window.Span{Begin: i * channelsEach, End: (i + 1) * channelsEach}
		c.Slabs[i/slabsEach] = append(c.Slabs[i/slabsEach],
			Slab{channels, [...]window.Span{{End: 1}, {End: a[1].Kernel}, {End: a[2].Kernel}}})
	}
}

// tapsInSlab lists the taps of an output that meet an input, each with that input.
func tapsInSlab(a window.Axis, output int, slab window.Span) (pairs [][2]int) {
	for tap := slab.Begin; tap < slab.End; tap++ {
		if p := output*a.Stride + tap*a.Dilation + a.Offset; p >= 0 && p%a.Spacing == 0 && p/a.Spacing < a.In {
			pairs = append(pairs, [2]int{tap, p / a.Spacing})
		}
	}
	return pairs
}

func (c *Convolution) rounded(x float32) float32 {
	one := []float32{x}
	if c.HalfPartials {
		RoundHalf(one, false)
	}
	return one[0]
}

// chainByDefinition is one slab's chain for the output at [image, spatial…, group, channel].
func (c *Convolution) chainByDefinition(chain float32, slab Slab, at [6]int) float32 {
	var taps [3][][2]int
	for d := range taps {
		taps[d] = tapsInSlab(c.Axes[d], at[1+d], slab.Taps[d])
	}
	for block := slab.Channels.Begin; block < slab.Channels.End; block += c.ChannelBlock {
		for _, z := range taps[0] {
			for _, y := range taps[1] {
				for i, x := range taps[2] {
					for channel := block; channel < min(block+c.ChannelBlock, slab.Channels.End); channel++ {
						weight := c.Weights.at(at[4], at[5], channel, z[0], y[0], x[0])
						chain = fma(c.Input.at(at[0], z[1], y[1], x[1], at[4], channel), weight, chain)
					}
					if c.ChannelBlock > 1 || i%halfPass == halfPass-1 || i == len(taps[2])-1 {
						chain = c.rounded(chain)
					}
				}
			}
		}
	}
	return c.rounded(chain)
}

func (c *Convolution) byDefinition() []float32 {
	shape := [6]int{
		c.Input.Shape[0], c.Axes[0].Out, c.Axes[1].Out, c.Axes[2].Out, c.Weights.Shape[0], c.Weights.Shape[1],
	}
	sum := func(terms []float32) float32 {
		total := terms[0]
		for _, term := range terms[1:] {
			total = c.rounded(total + term)
		}
		return total
	}
	want := make([]float32, len(c.Output))
	for i := range want {
		var at [6]int
		for d, rest := len(at)-1, i; d >= 0; d-- {
			at[d], rest = rest%shape[d], rest/shape[d]
		}
		var start float32
		if c.Continue {
			start = c.Output[i]
		}
		var totals []float32
		for _, list := range c.Slabs {
			var chains []float32
			for _, slab := range list {
				chains = append(chains, c.chainByDefinition(start, slab, at))
			}
			totals = append(totals, sum(chains))
		}
		for _, fanIn := range c.FanIns {
			var sums []float32
			for terms := range slices.Chunk(totals, fanIn) {
				sums = append(sums, sum(terms))
			}
			totals = sums
		}
		want[i] = sum(totals)
	}
	return want
}

// copyRowsOf gives a sequel that copies the rows of a result as it is told of them, and that copy.
func copyRowsOf(result []float32, cols int) (Sequel, []float32) {
	seen := make([]float32, len(result))
	return func(_, begin, end int) { copy(seen[begin*cols:], result[begin*cols:end*cols]) }, seen
}

func TestConvolutionFollowsItsDefinition(t *testing.T) {
	r := newRandom()
	for trial := range 120 {
		c := randomConvolution(r)
		want, before := c.byDefinition(), slices.Clone(c.Output)
		for _, l := range levels() {
			c.Output = guarded(t, r, before)
			var seen []float32
			c.Then, seen = copyRowsOf(c.Output, c.Weights.Shape[0]*c.Weights.Shape[1])
			l.convolve(NewPool(1+trial%3), c)
			checkBits(t, seen, c.Output, "the sequel of trial", trial, l)
			checkBits(t, c.Output, want, "trial", trial, l, c.Axes, c.Weights.Shape)
		}
	}
}

func BenchmarkConvolution(b *testing.B) {
	r := newRandom()
	for _, s := range []struct{ size, groups, in, out, kernel, stride, slabs int }{
		{224, 1, 3, 64, 7, 2, 1}, {56, 1, 64, 64, 3, 1, 2}, {28, 1, 128, 128, 3, 1, 4}, {14, 1, 256, 256, 3, 1, 8},
		{7, 1, 512, 512, 3, 1, 16}, {14, 1, 1024, 256, 1, 1, 8}, {56, 144, 1, 1, 3, 1, 1}, {56, 32, 4, 4, 3, 1, 1},
	} {
		const batch = 4
		a := window.Axis{
			In: s.size, Out: s.size / s.stride, Kernel: s.kernel,
			Stride: s.stride, Dilation: 1, Offset: -(s.kernel / 2), Spacing: 1,
		}
		rowMajor := []int{5, 4, 3, 2, 1, 0}
		c := &Convolution{
			Axes: [...]window.Axis{window.Point(), a, a}, Slabs: [][]Slab{nil}, ChannelBlock: 16,
			Input:   inOrder(r, rowMajor, []int{batch, 1, a.In, a.In, s.groups, s.in}),
			Weights: inOrder(r, rowMajor, []int{s.groups, s.out, s.in, 1, s.kernel, s.kernel}),
			Output:  normals(r, batch*a.Out*a.Out*s.groups*s.out),
		}
		if s.in < 8 {
			c.ChannelBlock = 1
		}
		for i := range s.slabs {
			channels := window.Span{Begin: i * s.in / s.slabs, End: (i + 1) * s.in / s.slabs}
			c.Slabs[0] = append(c.Slabs[0],
				Slab{channels, [...]window.Span{{End: 1}, {End: s.kernel}, {End: s.kernel}}})
		}
		megaflops := 2 * len(c.Output) * s.in * s.kernel * s.kernel / 1e6
		name := fmt.Sprintf("%dpx_%dx%dto%d_kernel%d_%dMflop", s.size, s.groups, s.in, s.out, s.kernel, megaflops)
		onThreads(b, name, func(p *Pool) { Convolve(p, c) })
	}
}
