package random

import (
	"math"
	"slices"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/lower"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/key"
	"frepl/ipu/layout"
	"frepl/ipu/views"
)

type Settings struct {
	Seed  *int       `json:"seed"`
	DType dtype.Type `json:"dtype"`
}

type Options struct {
	api.Union
	Seed     *int
	Settings *Settings
}

func (o Options) settings() (seed *int, t dtype.Type) {
	if o.Settings != nil {
		return o.Settings.Seed, o.Settings.DType.Or(dtype.Float32)
	}
	return o.Seed, dtype.Float32
}

const seedDoc = " `options` is {seed, dtype}, or just a seed. With a seed the values are the same on every pass " +
	"and tile count, " +
	"and differ by replica; without one they are drawn from the device's state."

func drawDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.randomNormal", Params: "mean, std, shape, options?",
			Example: "fr.randomNormal(0, 1, [4], {seed: 42})", Doc: "Normal random numbers." + seedDoc,
			Func: func(g *graph.Graph, mean, std float64, shape []int, o Options) *graph.Tensor {
				return Normal(g, "Normal", mean, std, math.Inf(1), shape, o)
			},
		},
		{
			Name: "fr.truncatedNormal", Params: "mean, std, alpha, shape, options?",
			Example: "fr.truncatedNormal(0, 1, 2, [4])",
			Doc:     "Normal random numbers within alpha standard deviations of the mean." + seedDoc,
			Func: func(g *graph.Graph, mean, std, alpha float64, shape []int, o Options) *graph.Tensor {
				return Normal(g, "TruncatedNormal", mean, std, alpha, shape, o)
			},
		},
		{
			Name: "fr.randomUniform", Params: "lo, hi, shape, options?", Func: Uniform,
			Example: `fr.randomUniform(0, 10, [4], {dtype: "uint32"})`,
			Doc:     "Uniform random numbers from lo to hi. With an integer dtype, hi itself is left out." + seedDoc,
		},
		{
			Name: "fr.bernoulli", Params: "p, shape, options?", Example: "fr.bernoulli(0.5, [4])",
			Doc: "1 with probability p, and otherwise 0." + seedDoc,
			Func: func(g *graph.Graph, p float64, shape []int, o Options) *graph.Tensor {
				_, t := o.settings()
				return newRandom(g, "Bernoulli", cycles.Bernoulli(t), shape, o, Coin(p, t))
			},
		},
	}
}

// Distribution makes an element from 64 random bits.
type Distribution func(bits uint64) uint32

// unit is uniform in (0, 1).
func unit(bits uint64) float64 { return (float64(bits>>12) + 0.5) / (1 << 52) }

// Normal inverts the distribution function, so that an element takes one draw, truncated or not.
func Normal(g *graph.Graph, name string, mean, std, alpha float64, shape []int, o Options) *graph.Tensor {
	graph.RequireFinite("mean", mean)
	graph.RequireFinite("std", std)
	_, t := o.settings()
	switch {
	case !t.IsFloat():
		fault.New("makes float32 or float16, not %s", t).Throw()
	case std < 0:
		fault.New("std must not be negative, but is %v", std).Throw()
	case !(alpha > 0):
		fault.New("alpha must be greater than 0, not %v", alpha).Throw()
	}
	reach := math.Erf(alpha / math.Sqrt2)
	loop := cycles.Normal(t)
	if !math.IsInf(alpha, 1) {
		loop = cycles.TruncatedNormal(t, alpha)
	}
	return newRandom(g, name, loop, shape, o, func(bits uint64) uint32 {
		return math.Float32bits(float32(mean + float64(std*math.Sqrt2*math.Erfinv(reach*(float64(2*unit(bits))-1)))))
	})
}

func Uniform(g *graph.Graph, lo, hi float64, shape []int, o Options) *graph.Tensor {
	graph.RequireFinite("lo", lo)
	graph.RequireFinite("hi", hi)
	_, t := o.settings()
	if lo > hi || lo == hi && !t.IsFloat() {
		fault.New("lo, %v, must be less than hi, %v", lo, hi).Throw()
	}
	graph.WordOf(lo, t)
	if t.IsFloat() {
		graph.WordOf(hi, t)
		return newRandom(g, "Uniform", cycles.UniformDraws(t), shape, o, func(bits uint64) uint32 {
			return math.Float32bits(float32(lo + float64((hi-lo)*unit(bits))))
		})
	}
	graph.WordOf(hi-1, t)
	return newRandom(g, "Uniform", cycles.UniformDraws(t), shape, o, func(bits uint64) uint32 {
		return uint32(int64(lo) + int64((hi-lo)*unit(bits)))
	})
}

func RequireProbability(p float64) {
	if !(p >= 0 && p <= 1) {
		fault.New("p is a probability, from 0 to 1, not %v", p).Throw()
	}
}

// Coin gives 1 with probability p, and otherwise 0.
func Coin(p float64, t dtype.Type) Distribution {
	RequireProbability(p)
	one := graph.WordOf(1, t)
	return func(bits uint64) uint32 { return one * uint32(lower.OneIf(unit(bits) < p)) }
}

func newRandom(
	g *graph.Graph, name string, loop cycles.Loop, shape []int, o Options, element Distribution,
) *graph.Tensor {
	seed, t := o.settings()
	out := g.NewLinearResult(t, slices.Clone(shape))
	if seed == nil {
		Draw(g, name, loop, out.View, element)
		return out
	}
	stream := uint64(graph.AtLeast("seed", *seed, 0))
	lower.MapTo(g, lower.Elementwise{
		Name: name, Indexed: true, Loop: loop,
		Kernel: func(out, _ [][]uint32, at lower.Position) {
			// A seeded element gets its bits from its index alone.
			start := ipu.Scramble(ipu.Scramble(stream) + uint64(at.Replica))
			for i := range out[0] {
				out[0][i] = element(ipu.Scramble(start + uint64(at.First+i)*ipu.Golden))
			}
		},
	}, []views.View{out.View}, nil)
	return out
}

const randomCodeBytes = 260 // guessed

// DrawDiffering is Draw from the state that differs by replica, unless fr.rng.with has chosen one.
func DrawDiffering(g *graph.Graph, name string, loop cycles.Loop, view views.View, element Distribution) {
	if !g.Mode.RandomChosen {
		defer graph.Swap(&g.Mode.Random, ipu.Differing)()
	}
	Draw(g, name, loop, view, element)
}

// Draw fills a new view from the active state. Each element is drawn on its own tile, whose workers take turns.
func Draw(g *graph.Graph, name string, loop cycles.Loop, view views.View, element Distribution) {
	if view.Len() == 0 {
		return
	}
	view = view.Permute(view.MemoryOrder())
	work := g.LayoutOf(view)
	target := g.Target
	mode := g.Mode
	// fill starts with the given worker, and returns the one whose turn is next.
	fill := func(out []uint32, workers ipu.Workers, next int) int {
		for i := range out {
			out[i], next = element(workers.Draw(next)), next+1
			if next == len(workers.Generators) {
				next = 0
			}
		}
		return next
	}
	run := func(c *ipu.VertexCall) { fill(c.Out[0], c.Workers(), 0) }
	g.EmitSet(&ipu.ComputeSet{
		Codelets: lower.Codelets(name, view.DType, randomCodeBytes), Writes: []views.View{view}, Count: len(work.Tiles()),
		Tiles: work.Range(), Plan: key.Of("draw").Int(loop.Setup, loop.Cycles), Impure: true,
		Merged: func(f ipu.Frame) {
			const grain = 4 << 10
			workers, tiles := f.Workers(mode), work.Tiles()
			codes, isCoded := lower.OutputCodesOf(f, view)
			var out []uint32
			if !isCoded {
				out = f.Output(view)
			}
			work.Rects(tiles[0]) // A layout lists them when first asked, which must not be on two threads.
			f.Pool().For(len(tiles), layout.CeilDiv(grain*len(tiles), view.Len()), func(_, begin, end int) {
				var words []uint32
				for _, tile := range tiles[begin:end] {
					own, next := workers.OfTile(tile, target.Workers), 0
					for _, r := range work.Rects(tile) {
						for row, n := r.Row0, r.Col1-r.Col0; row < r.Row1; row++ {
							at := row*work.Cols() + r.Col0
							if isCoded {
								words = slices.Grow(words[:0], n)[:n]
								next = fill(words, own, next)
								codes.RoundAndWrite(view.Offset()+at, words, mode.NaNOnOverflow)
							} else {
								next = fill(out[at:][:n], own, next)
							}
						}
					}
				}
			})
		},
		Vertex: func(i int) ipu.Vertex {
			tile := work.Tiles()[i]
			return ipu.Vertex{
				Tile: tile, Out: []views.View{view.On(work, tile)}, Cycles: loop.Of(target, work.Counts().At(tile)),
				Run: run,
			}
		},
	})
}
