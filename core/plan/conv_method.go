package plan

import (
	"fmt"

	"frepl/ipu/cycles"
	"frepl/ipu/dtype"
	"frepl/ipu/window"
)

// ConvUnit is the instructions that a convolution's vertices are built on.
type ConvUnit uint8

// The units, under Poplar's names.
const (
	AMP  ConvUnit = iota // the matrix unit
	SLIC                 // its mode for few channels
	HMAC                 // dot products along the channels
	VMAC                 // dot products along the kernel, for several groups side by side
)

func (u ConvUnit) String() string { return [...]string{"AMP", "SLIC", "HMAC", "VMAC"}[u] }

// ConvMethod is how a tile computes its block. It changes the time and the temporaries, but no sum's order.
type ConvMethod struct {
	Unit ConvUnit
	// Expanded has the tile unroll its windows into rows, so that the taps count as input channels.
	Expanded bool
	// Swapped streams the weights through the matrix unit, which holds the unrolled windows.
	Swapped bool
	// GroupsAtOnce is how many groups a vertex takes side by side. AMP merges them, with zeros between their weights.
	GroupsAtOnce int
}

// String names the unit, and the transforms if there are any.
func (m ConvMethod) String() string {
	name := m.Unit.String()
	if m.Expanded {
		name += ", expanded"
	}
	if m.Swapped {
		name += ", swapped"
	}
	if m.Unit == AMP && m.GroupsAtOnce > 1 {
		name += fmt.Sprintf(", %d groups merged", m.GroupsAtOnce)
	}
	return name
}

// methods lists those that could suit the convolution.
func (p *Conv) methods() []ConvMethod {
	const fewChannels = 8
	hasKernel := p.sizes.Product(ConvKernel, ConvDims) > 1
	merges := []int{1}
	if fill := p.amp.Columns / p.OutChannels; p.Groups > 1 && fill > 1 {
		merges = append(merges, min(fill, p.Groups))
	}
	var methods []ConvMethod
	for _, groups := range merges {
		methods = append(methods,
			ConvMethod{Unit: AMP, GroupsAtOnce: groups},
			ConvMethod{Unit: AMP, GroupsAtOnce: groups, Expanded: hasKernel, Swapped: true})
		if hasKernel {
			methods = append(methods, ConvMethod{Unit: AMP, GroupsAtOnce: groups, Expanded: true})
		}
	}
	if p.OutChannels < fewChannels {
		methods = append(methods, ConvMethod{Unit: HMAC, GroupsAtOnce: 1, Expanded: hasKernel})
	}
	if p.DType == dtype.Float32 || min(p.InChannels, p.OutChannels) >= fewChannels {
		return methods
	}
	if row := p.Axes[window.MaxAxes-1]; row.Stride <= 2 && max(row.Dilation, -row.Dilation) == 1 {
		groups := max(1, cycles.SLICWindow/max(p.InChannels, p.OutChannels))
		if p.DType.IsFloat8() {
			groups = 1
		}
		methods = append(methods, ConvMethod{Unit: SLIC, GroupsAtOnce: groups})
	}
	if p.Groups > 1 {
		methods = append(methods, ConvMethod{Unit: VMAC, GroupsAtOnce: cycles.VerticalGroups})
	}
	return methods
}

// useMethod also sets the multiples in which the method has the dimensions split.
func (p *Conv) useMethod(m ConvMethod) {
	p.ConvMethod, p.grains = m, unsplit()
	p.grains[ConvGroups] = m.GroupsAtOnce
	if p.InChannels >= p.amp.Inner {
		p.grains[ConvInputs] = p.VectorWidth(p.DType)
	}
	switch {
	case m.Unit == SLIC:
		p.grains[ConvOutputs] = p.VectorWidth(p.DType) / m.GroupsAtOnce
	case m.Unit == AMP && !m.Swapped:
		p.grains[ConvOutputs] = p.amp.Columns
	}
}

// peakRate bounds the multiplications in a cycle.
func (p *Conv) peakRate() int {
	const rowCycles = 4
	switch {
	case p.Unit == HMAC || p.Unit == VMAC:
		return p.VectorWidth(p.DType)
	case p.DType == dtype.Float32:
		return p.amp.Inner * p.amp.Columns / (2 * rowCycles)
	}
	return p.amp.Inner * p.amp.Columns / rowCycles
}

// inputElements bounds the size of a block's input, with its halo.
func (p *Conv) inputElements(block *ConvSplit) int {
	elements := block[ConvBatch] * block[ConvGroups] * block[ConvInputs]
	for d := range p.Axes {
		elements *= p.Axes[d].WidestReach(block[ConvField+d], block[ConvKernel+d])
	}
	return elements
}

func weightElements(block *ConvSplit) int { return block.Product(ConvGroups, ConvDims) }

// ScratchElements is what a tile copies before it can compute a block: its unrolled windows, unless those
// have no input in common; its weights with the zeros between merged groups; or for SLIC its padded input.
func (p *Conv) ScratchElements(block *ConvSplit) int {
	if p.Unit == SLIC {
		return p.paddedElements(block)
	}
	elements := p.castElements(block) * dtype.Float16.Size() // the scratch is then of bytes
	if p.Unit == AMP && p.GroupsAtOnce > 1 {
		elements = weightElements(block) * p.GroupsAtOnce
	}
	if !p.Expanded {
		return elements
	}
	unrolled := block.Product(0, ConvOutputs) * block.Product(ConvInputs, ConvDims)
	if unrolled > p.inputElements(block) {
		elements += unrolled
	}
	return elements
}

// castElements is how many FP8 elements a tile converts to float16 first, as only the matrix unit takes FP8.
func (p *Conv) castElements(block *ConvSplit) int {
	if !p.DType.IsFloat8() || p.Unit == AMP || p.Unit == SLIC {
		return 0
	}
	return p.inputElements(block) + weightElements(block)
}

// paddedElements is the size of a block's input with its padding and its gaps, or 0 if it has neither.
func (p *Conv) paddedElements(block *ConvSplit) int {
	elements, padded := block[ConvBatch]*block[ConvGroups]*block[ConvInputs], false
	for d, axis := range p.Axes {
		elements *= axis.Positions(block[ConvField+d], block[ConvKernel+d])
		padded = padded || axis.Positions(axis.Out, axis.Kernel) > axis.In
	}
	if !padded {
		return 0
	}
	return elements
}

// VertexCycles is the time of one tile's block.
func (p *Conv) VertexCycles(block *ConvSplit) int {
	b := p.transformed(block)
	cast, casting := p.castElements(block), 0
	if cast > 0 {
		casting = cycles.Cast(p.DType, dtype.Float16).Of(p.Target, cast)
	}
	copying := casting + cycles.Unroll(p.Target, p.ScratchElements(block)*p.DType.Size()-cast*dtype.Float16.Size())
	switch {
	case p.Unit == SLIC:
		return copying + cycles.SLIC(p.Target, &b, p.GroupsAtOnce, p.DType, p.Partials)
	case p.Unit == VMAC:
		return casting + cycles.VerticalMAC(p.Target, &b)
	case p.Unit == HMAC:
		return copying + cycles.HorizontalMAC(p.Target, &b, p.DType.Widened(), p.Partials)
	case p.Swapped:
		// The unit then makes a few pixels of many channels, which have to be regrouped.
		copying += cycles.Transpose(p.Partials).Of(p.Target, block.Product(0, ConvResultDims))
		return copying + p.amp.Product(b.Groups, b.OutChannels, b.InChannels, b.Pixels(), true)
	case b.Taps() == 1 && b.Met == b.Field:
		return copying + p.amp.Product(b.Groups, b.Pixels(), b.InChannels, b.OutChannels, true)
	}
	return copying + p.amp.Convolve(p.Target, &b, p.Partials)
}

// WorkListEntries is the length of the list in a block's vertex that tells the workers which rows are theirs.
func (p *Conv) WorkListEntries(block *ConvSplit) int {
	b := p.transformed(block)
	if b.Taps() == 1 {
		return p.Workers
	}
	if p.Unit == SLIC || p.Unit == VMAC {
		return b.Kernel[0] * b.Kernel[1] * b.Stretches(p.Target)
	}
	return b.Taps() * b.Stretches(p.Target)
}

// takesChannels says whether the unit is quicker with more channels.
func (p *Conv) takesChannels() bool { return p.Unit == AMP || p.Unit == HMAC }

// transformed is a block as the unit sees it.
func (p *Conv) transformed(block *ConvSplit) cycles.ConvBlock {
	b := cycles.ConvBlock{
		Groups: block[ConvGroups], Batch: block[ConvBatch], InChannels: block[ConvInputs],
		OutChannels: block[ConvOutputs],
		Stride:      p.Axes[window.MaxAxes-1].Stride,
	}
	for d := range p.Axes {
		outputs, taps := block[ConvField+d], block[ConvKernel+d]
		b.Field[d], b.Kernel[d], b.Met[d] = outputs, taps, outputs
		switch axis := &p.Axes[d]; {
		case p.Expanded || axis.Out == 1 && p.takesChannels():
			// A single window needs no unrolling for its taps to count as input channels.
			b.InChannels *= taps
			b.Kernel[d] = 1
		case axis.In == 1 && p.takesChannels():
			// A single input reaches each output by a tap of its own, so the outputs count as output channels.
			b.OutChannels *= min(outputs, taps)
			b.Field[d], b.Kernel[d], b.Met[d] = 1, 1, 1
		case p.Unit == SLIC:
			// It multiplies the zeros of the padding and the gaps too.
		case taps > 1 || axis.Spacing > 1:
			// A tap that can only meet padding is skipped.
			positions := (axis.In-1)*axis.Spacing + (outputs-1)*axis.Stride
			b.Kernel[d] = min(taps, positions/max(axis.Dilation, -axis.Dilation)+1)
			b.Met[d] = min(axis.In, ceilDiv(outputs, p.outputSteps[d]))
		}
	}
	if p.Unit == AMP && p.GroupsAtOnce > 1 {
		b.Groups = ceilDiv(b.Groups, p.GroupsAtOnce)
		b.InChannels *= p.GroupsAtOnce
		b.OutChannels *= p.GroupsAtOnce
	}
	return b
}
