package cycles

import (
	"frepl/ipu/dtype"
	"frepl/ipu/layout"
	"frepl/ipu/target"
	"frepl/ipu/window"
)

// ConvBlock is one tile's part of a convolution.
type ConvBlock struct {
	Groups, Batch           int
	InChannels, OutChannels int // of one group
	Field, Kernel           [window.MaxAxes]int
	// Met is how many outputs each tap adds to. It is less than Field where the input has gaps, or is short.
	Met    [window.MaxAxes]int
	Stride int // along a row
}

// lastAxis is the one along which a row runs.
const lastAxis = window.MaxAxes - 1

// Pixels is the number of outputs in each channel.
func (b *ConvBlock) Pixels() int { return b.Batch * b.Field[0] * b.Field[1] * b.Field[2] }

// Taps is the size of the kernel.
func (b *ConvBlock) Taps() int { return b.Kernel[0] * b.Kernel[1] * b.Kernel[2] }

// rows says how the outputs that one tap adds to lie. If the kernel is one tap wide, a row goes on
// through the batch and the other such dimensions.
func (b *ConvBlock) rows() (rows, width int) {
	if b.Kernel[lastAxis] > 1 {
		return b.Batch * b.Met[0] * b.Met[1], b.Met[lastAxis]
	}
	rows, width = 1, b.Batch
	for d, met := range b.Met {
		if b.Kernel[d] == 1 {
			width *= met
		} else {
			rows *= met
		}
	}
	return rows, width
}

// Stretches bounds the stretches of a row that all the workers take for one tap.
func (b *ConvBlock) Stretches(t *target.Target) int {
	rows, width := b.rows()
	stretches, _ := workerShare(t, rows, width)
	return min(rows*width, stretches*t.Workers)
}

// workerShare cuts some rows evenly among the workers. It gives the busiest one's stretches of a row, and their
// total length.
func workerShare(t *target.Target, rows, width int) (stretches, outputs int) {
	stretches, rest := rows/t.Workers, rows%t.Workers
	outputs = stretches * width
	if rest > 0 {
		stretches++
		outputs += layout.CeilDiv(rest*width, t.Workers)
	}
	if rest > 0 && t.Workers%rest != 0 && width > 1 {
		stretches++ // some workers get the end of one row and the start of the next
	}
	return stretches, outputs
}

// zeroing is the time to clear a block's partials.
func zeroing(t *target.Target, elements int, partials dtype.Type) int {
	return t.Workers * (5 + layout.CeilDiv(elements*partials.Size(), t.Workers*t.DataPathBytes))
}

// Convolve is the time of a block on the matrix unit. For each tap it loads a block of weights, and streams the
// rows of the input past them. Where there are few input channels, two or four rows of the kernel share a load.
func (a AMP) Convolve(t *target.Target, b *ConvBlock, partials dtype.Type) int {
	const vertexStart, groupStart, innerStart, columnStart = 193, 22, 14, 14
	const workerStart, rowStart = 17, 16
	rows, width := b.rows()
	stretches, outputs := workerShare(t, rows, width)
	pass := t.Workers*(workerStart+rowStart*stretches+a.rowCycles*outputs) + 4*a.Columns
	columnBlocks, height := layout.CeilDiv(b.OutChannels, a.Columns), b.Kernel[1]
	stacked := func(kernelRows, loadCycles int) int {
		passes := layout.CeilDiv(height, kernelRows) * b.Kernel[0] * b.Kernel[lastAxis]
		innerBlocks := layout.CeilDiv(b.InChannels*kernelRows, a.Inner)
		return innerBlocks * (innerStart + columnBlocks*(columnStart+passes*(pass+loadCycles)))
	}
	group := stacked(1, 34)
	if height > 1 && b.InChannels%a.Inner != 0 {
		group = min(group, stacked(2, 65), stacked(4, 79))
	}
	group += columnBlocks * (23 + zeroing(t, b.Pixels()*a.Columns, partials))
	return Launch + vertexStart + b.Groups*(groupStart+group)
}

// SLICWindow is how many neighbouring taps SLIC holds at once.
const SLICWindow = 4

// SLIC is the time of a block on the matrix unit's mode for few channels, which slides a short window
// along each row. A pass takes four float16 channels, of one, two or four groups; or eight FP8 ones, of one group.
func SLIC(t *target.Target, b *ConvBlock, groupsAtOnce int, inputs, partials dtype.Type) int {
	const vertexStart, groupStart, workerStart, rowStart, passStart = 28, 21, 17, 13, 9
	channels, passes, weightLoad := t.VectorWidth(inputs)/groupsAtOnce, 2, 59
	if partials == dtype.Float16 && t.AMPColumns > 8 {
		passes = 1
	}
	if groupsAtOnce > 1 {
		weightLoad = 122 // the workers spread the weights out first
	}
	stretches, outputs := workerShare(t, b.Batch*b.Field[0]*b.Field[1], b.Field[lastAxis])
	worker := workerStart + stretches*(rowStart+passes*passStart) + passes*outputs*b.Stride
	windows := b.Kernel[0] * b.Kernel[1] * layout.CeilDiv(b.Kernel[lastAxis], SLICWindow)
	blocks := layout.CeilDiv(b.Groups, groupsAtOnce) * layout.CeilDiv(b.InChannels, channels) *
		layout.CeilDiv(b.OutChannels, channels)
	return Launch + vertexStart + blocks*(groupStart+windows*(weightLoad+t.Workers*worker))
}

// HorizontalMAC is the time of a block as dot products along the input channels, without the matrix unit.
func HorizontalMAC(t *target.Target, b *ConvBlock, inputs, partials dtype.Type) int {
	const vertexStart, groupStart, tapStart, rowStart, outputStart, dotStart = 213, 48, 16, 19, 7, 7
	dot := layout.CeilDiv(b.InChannels, t.VectorWidth(inputs))
	if inputs == dtype.Float32 {
		dot = b.InChannels
	}
	rows, width := b.rows()
	stretches, outputs := workerShare(t, rows, width)
	tap := tapStart + stretches*rowStart + outputs*(outputStart+b.OutChannels*(dotStart+dot))
	group := groupStart + t.Workers*b.Taps()*tap + zeroing(t, b.Pixels()*b.OutChannels, partials)
	return Launch + vertexStart + b.Groups*group
}

// VerticalGroups is how many groups a vertical MAC takes at once.
const VerticalGroups = 4

// VerticalMAC is the time of a float16 block as dot products along the kernel's rows, for four groups side by side.
// The workers share out those rows, and add up their partials at the end.
func VerticalMAC(t *target.Target, b *ConvBlock) int {
	const vertexStart, groupStart, channelStart, rowStart, perOutput = 100, 46, 60, 18, 5
	rows := b.Batch * b.Met[0] * b.Met[1] * b.Met[lastAxis] * b.Kernel[0] * b.Kernel[1]
	channel := channelStart + t.Workers*layout.CeilDiv(rows, t.Workers)*(rowStart+2*b.Kernel[lastAxis])
	group := groupStart + b.InChannels*channel + perOutput*b.Pixels()*VerticalGroups
	return Launch + vertexStart + layout.CeilDiv(b.Groups, VerticalGroups)*b.OutChannels*group
}

// Unroll is the time to copy so many bytes on a tile in short pieces, as when each window is made a row of a matrix.
// Its rate is guessed: half that of an aligned copy.
func Unroll(t *target.Target, bytes int) int {
	if bytes == 0 {
		return 0
	}
	return Launch + CopyStart + layout.CeilDiv(2*bytes, t.DataPathBytes)
}

// PoolBlock is one tile's part of a pool or of its gradient.
type PoolBlock struct {
	Rows, Width int // of results
	Passes      int // along each row: one for each tap
	PassWidth   int // the results that a pass changes
	Vectors     int // of channels
	MaxGradient bool
}

// Pool is the time of such a block.
func Pool(t *target.Target, b PoolBlock) int {
	const workerStart, rowStart, passStart = 50, 15, 26
	vectorStart, perElement := 4, 3
	if b.MaxGradient {
		vectorStart, perElement = 5, 5
	}
	stretches, elements := workerShare(t, b.Rows, b.PassWidth)
	pass := stretches*(passStart+b.Vectors*vectorStart) + b.Vectors*perElement*elements
	clearing := layout.CeilDiv(b.Rows*b.Width*b.Vectors, t.Workers)
	return Launch + t.Workers*(workerStart+clearing+stretches*rowStart+b.Passes*pass)
}
