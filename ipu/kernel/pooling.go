package kernel

import (
	"math"

	"frepl/ipu/window"
)

// Images is a box of some images' pixels, as a dense [batch, spatial…, channels].
type Images struct {
	Data []float32
	Box  [window.MaxAxes]window.Span // that Data holds of each image
}

// Pooling describes a pool or a resize. It treats each channel on its own, and goes through the pixels of a
// window, and through the windows, in row-major order. Its outputs are the pixels in the box of the result,
// or for a gradient those in the box of the result's gradient.
type Pooling struct {
	Axes            [window.MaxAxes]window.Sampling
	Batch, Channels int
}

// Max sets each output to the largest input in its window.
func (p *Pooling) Max(threads *Pool, output, input Images) {
	p.eachWindow(threads, output, func() func(*pixelWindow) {
		return func(w *pixelWindow) { p.largest(w.output, w, input) }
	})
}

func (p *Pooling) largest(dst []float32, w *pixelWindow, input Images) {
	host.fill(dst, float32(math.Inf(-1)))
	for i := range w.taps {
		Max(dst, dst, p.pixel(input, w.image, &w.taps[i].at))
	}
}

// Sum sets each output to the weighted sum of its window, over the window's divisor.
func (p *Pooling) Sum(threads *Pool, output, input Images) {
	p.eachWindow(threads, output, func() func(*pixelWindow) {
		return func(w *pixelWindow) {
			clear(w.output)
			for i, tap := range w.taps {
				AddProduct(w.output, p.pixel(input, w.image, &w.taps[i].at), tap.weight)
			}
			DivScalar(w.output, w.output, w.divisor)
		}
	})
}

// SumGradient is the gradient of Sum, for the inputs in the box of result.
func (p *Pooling) SumGradient(threads *Pool, result, up Images) {
	clear(result.Data)
	p.eachWindowInOrder(threads, up, func() func(*pixelWindow) {
		share := make([]float32, p.Channels)
		return func(w *pixelWindow) {
			DivScalar(share, w.output, w.divisor)
			for i, tap := range w.taps {
				if total := p.pixel(result, w.image, &w.taps[i].at); total != nil {
					AddProduct(total, share, tap.weight)
				}
			}
		}
	})
}

// MaxGradient is the gradient of Max, for the inputs in the box of result. Of equal inputs in a window,
// the first gets all of it. input must hold the whole of each window.
func (p *Pooling) MaxGradient(threads *Pool, result, up, input Images) {
	clear(result.Data)
	p.eachWindowInOrder(threads, up, func() func(*pixelWindow) {
		fresh := func() []uint32 { return make([]uint32, p.Channels) }
		largest := Floats(fresh())
		smaller := fresh()
		unclaimed := fresh()
		claimed := fresh()
		zeros := fresh()
		return func(w *pixelWindow) {
			p.largest(largest, w, input)
			copy(unclaimed, Words(w.output))
			for i := range w.taps {
				Less(smaller, p.pixel(input, w.image, &w.taps[i].at), largest)
				if total := p.pixel(result, w.image, &w.taps[i].at); total != nil {
					Select(claimed, smaller, zeros, unclaimed)
					Add(total, total, Floats(claimed))
				}
				Select(unclaimed, smaller, unclaimed, zeros)
			}
		}
	})
}

// pixel is the channels at one place, or nil if that is outside the box.
func (p *Pooling) pixel(images Images, image int, at *[window.MaxAxes]int) []float32 {
	index := image
	for d := range at {
		span := images.Box[d]
		if at[d] < span.Begin || at[d] >= span.End {
			return nil
		}
		index = index*span.Len() + at[d] - span.Begin
	}
	return images.Data[index*p.Channels:][:p.Channels]
}

// pixelWindow is one output pixel, with the inputs that it reads.
type pixelWindow struct {
	image   int
	output  []float32
	taps    []pixelTap
	divisor float32
}

type pixelTap struct {
	at     [window.MaxAxes]int
	weight float32
}

// eachWindow visits the pixels of outputs, whose lines are shared among the threads.
// newVisitor is called for each thread, which can so have scratch space of its own.
func (p *Pooling) eachWindow(threads *Pool, outputs Images, newVisitor func() func(*pixelWindow)) {
	p.shareLines(threads, outputs, 1, newVisitor)
}

// eachWindowInOrder gives each image to one thread, so that a gradient's sums keep their order.
func (p *Pooling) eachWindowInOrder(threads *Pool, outputs Images, newVisitor func() func(*pixelWindow)) {
	p.shareLines(threads, outputs, outputs.Box[0].Len()*outputs.Box[1].Len(), newVisitor)
}

// shareLines gives out so many lines of pixels together.
func (p *Pooling) shareLines(threads *Pool, outputs Images, together int, newVisitor func() func(*pixelWindow)) {
	var along [window.MaxAxes][]window.Window
	for d, span := range outputs.Box {
		for output := span.Begin; output < span.End; output++ {
			along[d] = append(along[d], p.Axes[d].WindowOf(output))
		}
	}
	lines, lineLen := len(along[0])*len(along[1]), len(along[2])*p.Channels
	if lines*lineLen == 0 {
		return
	}
	threads.For(p.Batch*lines/together, ceilDiv(copyGrain, together*lineLen), func(_, begin, end int) {
		visit, w, rest := newVisitor(), &pixelWindow{}, outputs.Data[begin*together*lineLen:]
		for line := begin * together; line < end*together; line++ {
			z, y := &along[0][line%lines/len(along[1])], &along[1][line%len(along[1])]
			w.image = line / lines
			for x := range along[2] {
				w.output, rest = rest[:p.Channels], rest[p.Channels:]
				p.listTaps(w, z, y, &along[2][x])
				visit(w)
			}
		}
	})
}

func (p *Pooling) listTaps(w *pixelWindow, z, y, x *window.Window) {
	weight := func(along *window.Window, i int) float32 {
		if along.Weights == nil {
			return 1
		}
		return along.Weights[i]
	}
	w.taps, w.divisor = w.taps[:0], float32(z.Divisor*y.Divisor*x.Divisor)
	for i := range z.Count {
		for j := range y.Count {
			for k := range x.Count {
				at := [...]int{z.First + i*p.Axes[0].Step, y.First + j*p.Axes[1].Step, x.First + k*p.Axes[2].Step}
				w.taps = append(w.taps, pixelTap{at, weight(z, i) * weight(y, j) * weight(x, k)})
			}
		}
	}
}
