package kernel

import (
	"math"
	"slices"
)

// Reduction is a way of combining many numbers into one.
type Reduction int

// Maximum and Minimum give NaN if any element is NaN, and the same bits in any order.
// Of no elements, they give -Inf and +Inf, and the sums 0.
const (
	Sum Reduction = iota
	Maximum
	Minimum
	SumSquares
)

const (
	// reduceGrain is the least number of elements worth reducing on another thread.
	reduceGrain = 64 << 10
	// segmentCost is the fixed cost of one output, in elements.
	segmentCost = 64
	// foldStreams is how many long rows are read side by side; prefetchers follow only a few.
	foldStreams = 8
	// foldBlock is how many elements of short rows stay in the first-level cache between passes.
	foldBlock = 4 << 10
	// oneStreamFrom is the width from which rows that fit that cache are read one after another, as prefetchers like.
	oneStreamFrom = 768
)

func (op Reduction) identity() float32 {
	return float32([...]float64{0, math.Inf(-1), math.Inf(1), 0}[op])
}

// OfPartials is the reduction that combines op's results for the parts of a run.
func (op Reduction) OfPartials() Reduction {
	if op == SumSquares {
		return Sum
	}
	return op
}

// dependsOnOrder holds for the sums, whose rounding does.
func (op Reduction) dependsOnOrder() bool { return op.OfPartials() == Sum }

// Reduce reads src as rows of width elements, and sets row j of dst to the reduction of the rows
// cuts[j]..cuts[j+1]. If width is 1, elements combine in a vector order that depends only on
// their count. Otherwise it is ReduceRows.
func Reduce(p *Pool, op Reduction, dst, src []float32, cuts []int, width int) {
	reduction{host, op, dst, src, cuts, width, width == 1, 0}.run(p)
}

// ReduceRows is Reduce in the plainest order: it starts from the first row and takes in the others
// one after another.
func ReduceRows(p *Pool, op Reduction, dst, src []float32, cuts []int, width int) {
	reduction{host, op, dst, src, cuts, width, false, 0}.run(p)
}

type reduction struct {
	level    level
	op       Reduction
	dst, src []float32
	cuts     []int
	width    int
	inLanes  bool
	firstRow int // that src holds
}

func (r reduction) run(p *Pool) {
	segments := len(r.cuts) - 1
	if segments <= 0 || r.width == 0 {
		return
	}
	if r.cuts[0] < 0 || !slices.IsSorted(r.cuts) || r.cuts[segments]*r.width > len(r.src) || segments*r.width > len(r.dst) {
		panic("kernel: reduction outside its arrays")
	}
	work := (r.cuts[segments]-r.cuts[0])*r.width + segments*segmentCost
	if p.splits(work, reduceGrain) {
		r.runInParallel(p, work)
	} else {
		r.part(0, segments, 0, r.width)
	}
}

// runInParallel shares out segments, or bands of columns if there are too few of those.
func (r reduction) runInParallel(p *Pool, work int) {
	const band = 64
	segments, bands := len(r.cuts)-1, ceilDiv(r.width, band)
	if segments >= 2*p.Threads() || segments >= bands {
		p.For(segments, ceilDiv(reduceGrain*segments, work), func(_, begin, end int) { r.part(begin, end, 0, r.width) })
		return
	}
	// Wide bands stream best, so each thread gets one.
	grain := max(ceilDiv(reduceGrain*bands, work), bands/p.Threads())
	p.For(bands, grain, func(_, begin, end int) { r.part(0, segments, begin*band, min(end*band, r.width)) })
}

// part computes the columns left..right of the outputs begin..end.
func (r *reduction) part(begin, end, left, right int) {
	if r.inLanes || r.width == 1 && !r.op.dependsOnOrder() {
		r.level.reduceSegments(r.op, r.dst[begin:end], r.src, r.cuts[begin:end+1], r.firstRow)
		return
	}
	block := max(foldStreams, foldBlock/r.width)
	for j := begin; j < end; j++ {
		out, first, stop := r.dst[j*r.width+left:j*r.width+right], r.cuts[j]-r.firstRow, r.cuts[j+1]-r.firstRow
		switch {
		case first == stop:
			r.level.fill(out, r.op.identity())
		case r.op == SumSquares:
			clear(out)
			for row := first; row < stop; row += block {
				r.level.sumSquareRows(out, out, r.src[row*r.width+left:], min(block, stop-row), r.width)
			}
		case r.width == 1:
			total := r.src[first]
			for _, x := range r.src[first+1 : stop] {
				total += x
			}
			out[0] = total
		case first+1 == stop:
			copy(out, r.src[first*r.width+left:])
		case right-left >= oneStreamFrom && right-left <= foldBlock:
			r.level.copyRows(Words(out), Words(r.src[first*r.width+left:]), 0, 0, 1, len(out))
			for row := first + 1; row < stop; row++ {
				r.level.foldRows(r.op, out, out, r.src[row*r.width+left:], 1, r.width)
			}
		default:
			from := r.src[first*r.width+left:]
			for row := first + 1; row < stop; row += block {
				r.level.foldRows(r.op, out, from, r.src[row*r.width+left:], min(block, stop-row), r.width)
				from = out
			}
		}
	}
}

func (l level) foldRows(op Reduction, dst, from, src []float32, rows, stride int) {
	switch op {
	case Sum:
		l.sumRows(dst, from, src, rows, stride)
	case Maximum:
		l.maxRows(dst, from, src, rows, stride)
	case Minimum:
		l.minRows(dst, from, src, rows, stride)
	}
}

func (l level) reduceSegments(op Reduction, dst, src []float32, cuts []int, first int) {
	switch op {
	case Sum:
		l.sumSegments(dst, src, cuts, first)
	case SumSquares:
		l.sumSquareSegments(dst, src, cuts, first)
	case Maximum:
		l.maxSegments(dst, src, cuts, first)
	case Minimum:
		l.minSegments(dst, src, cuts, first)
	}
}

func sumSegmentsGo(dst, src []float32, cuts []int, first int) {
	for j := range dst {
		dst[j] = sumInLanes(src[cuts[j]-first : cuts[j+1]-first])
	}
}

func sumSquareSegmentsGo(dst, src []float32, cuts []int, first int) {
	var squares []float32
	for j := range dst {
		squares = append(squares[:0], src[cuts[j]-first:cuts[j+1]-first]...)
		squareGo(squares, squares)
		dst[j] = sumInLanes(squares)
	}
}

// sumInLanes defines the vector order. Whole blocks of 64 elements go into 64 lanes, which fold in
// halves to 16. The rest go into those 16, which fold in halves to one.
func sumInLanes(x []float32) float32 {
	var storage [64]float32
	lanes := storage[:]
	foldTo := func(count int) {
		for ; len(lanes) > count; lanes = lanes[:len(lanes)/2] {
			for i, upper := range lanes[len(lanes)/2:] {
				lanes[i] += upper
			}
		}
	}
	if len(x) < len(lanes) {
		lanes = lanes[:16]
	}
	for ; len(x) >= len(storage); x = x[len(storage):] {
		addGo(lanes, lanes, x)
	}
	foldTo(16)
	for i, v := range x {
		lanes[i%16] += v
	}
	foldTo(1)
	return lanes[0]
}

func maxSegmentsGo(dst, src []float32, cuts []int, first int) {
	extremeSegments(dst, src, cuts, first, Maximum, slices.Max)
}

func minSegmentsGo(dst, src []float32, cuts []int, first int) {
	extremeSegments(dst, src, cuts, first, Minimum, slices.Min)
}

func extremeSegments(dst, src []float32, cuts []int, first int, op Reduction, extreme func([]float32) float32) {
	for j := range dst {
		if segment := src[cuts[j]-first : cuts[j+1]-first]; len(segment) == 0 {
			dst[j] = op.identity()
		} else {
			dst[j] = extreme(segment)
		}
	}
}
