package fusion

import "frepl/ipu/kernel"

// A broadcast such as [N, 1, C] to [N, M, C] repeats one row for a stretch, and then another.
// A buffer that holds copies of the row serves all the pieces within that stretch.

// stridedLen is the buffer for a strided input that is read n elements at a time. A stretch needs room for a row more.
func stridedLen(n int) int {
	if n > 2*longestUnit {
		return n
	}
	return 2 * n
}

// findStretches sets a strided input's cycle to the length of that row, and its stretch. It leaves those at 0
// if the buffer would not serve often enough.
func (in *input) findStretches() {
	in.cycle, in.stretch = 0, 0
	shape, strides := in.data.Shape, in.data.Strides
	d, row := len(shape)-1, 1
	for ; d >= 0 && (strides[d] != 0 || shape[d] == 1); d-- {
		row *= shape[d]
	}
	stretch := row
	for ; d >= 0 && (strides[d] == 0 || shape[d] == 1); d-- {
		stretch *= shape[d]
	}
	if in.len <= 2*longestUnit && 2*row <= in.len && stretch >= 2*in.len {
		in.cycle, in.stretch = row, stretch
	}
}

// readStrided gives n elements of a strided input.
func (l *lane) readStrided(in *input, from, n int) []uint32 {
	buffer, holds := l.arena[in.at:][:in.len], &l.stretches[in.number]
	if in.stretch == 0 || from%in.stretch+n > in.stretch {
		kernel.ReadRange(buffer[:n], in.data, from)
		*holds = noStretch
		return buffer
	}
	if stretch := from / in.stretch; *holds != stretch {
		kernel.ReadRange(buffer, in.data, stretch*in.stretch)
		*holds = stretch
	}
	return buffer[from%in.cycle:]
}

const noStretch = -1
