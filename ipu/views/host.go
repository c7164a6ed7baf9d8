package views

import "frepl/ipu/kernel"

// Data gives the host array that holds a variable's elements, one word each.
type Data interface {
	Readable(v *Variable) []uint32
	// Writable is safe to change. If all is true, the caller overwrites every element.
	Writable(v *Variable, all bool) []uint32
}

// Assembler is Data that can also lend memory and threads, to put a composite view together.
type Assembler interface {
	Data
	Scratch(n int) []uint32
	Pool() *kernel.Pool
}

// Packed sees an array in row-major order.
func Packed(data []uint32, shape []int) kernel.Strided {
	return kernel.Strided{Data: data, Shape: shape, Strides: denseStrides(shape)}
}

// IsPacked reports whether an array's elements follow each other in row-major order.
func IsPacked(s kernel.Strided) bool { return View{Shape: s.Shape, strides: s.Strides}.contiguous() }

// Offset is the index of v's first element in its Variable.
func (v View) Offset() int { return v.offset }

// over is v's window on an array that holds all of its source.
func (v View) over(data []uint32) kernel.Strided {
	return kernel.Strided{Data: data, Offset: v.offset, Shape: v.Shape, Strides: v.strides}
}

// Strided gives v's elements: where they lie if v is a window on one variable, and otherwise in scratch memory.
func (v View) Strided(host Assembler) kernel.Strided {
	if variable := v.Variable(); variable != nil {
		return v.over(host.Readable(variable))
	}
	return assembly{host, map[source][]uint32{}}.strided(v)
}

// assembly puts composites together on the host, each once however many parts are windows on it.
type assembly struct {
	host Assembler
	made map[source][]uint32
}

func (a assembly) strided(v View) kernel.Strided {
	if variable := v.Variable(); variable != nil {
		return v.over(a.host.Readable(variable))
	}
	// Copying a whole source in parallel beats gathering run by run, unless only a small part is wanted.
	const worthAssembling = 8
	if a.made[v.source] == nil && v.Len()*worthAssembling >= v.source.len() {
		switch source := v.source.(type) {
		case *flattening:
			a.made[source] = a.packed(source.from.Shape, 0, source.from)
		case *concatenation:
			a.made[source] = a.packed(source.shape, source.dim, source.parts...)
		}
	}
	if whole := a.made[v.source]; whole != nil {
		return v.over(whole)
	}
	data := a.host.Scratch(v.Len())
	v.Gather(data, a.host)
	return Packed(data, v.Shape)
}

// packed copies parts, side by side along dim, to one array of the given shape.
func (a assembly) packed(shape []int, dim int, parts ...View) []uint32 {
	whole := Packed(a.host.Scratch(View{Shape: shape}.Len()), shape)
	var copyAll func(parts []View)
	copyAll = func(parts []View) {
		for _, part := range parts {
			if nested := part.joined(); nested != nil && nested.dim == dim {
				copyAll(nested.parts)
			} else if part.Len() > 0 {
				whole.Shape = part.Shape
				kernel.Copy(a.host.Pool(), whole, a.strided(part))
				whole.Offset += part.Shape[dim] * whole.Strides[dim]
			}
		}
	}
	copyAll(parts)
	return whole.Data
}

// Gather copies v's elements to an array, in row-major order.
func (v View) Gather(to []uint32, host Data) {
	if len(to) == 0 {
		return
	}
	if variable := v.Variable(); variable != nil {
		kernel.ReadRange(to, v.over(host.Readable(variable)), 0)
		return
	}
	if p, ok := v.source.(*picking); ok && v.contiguous() && p.from.Contiguous() && len(to) == p.len() {
		data := host.Readable(p.from.Variable())[p.from.offset:]
		for _, r := range p.rects {
			kernel.ReadRows(to[:r.Len()], data[r.Row0*p.cols+r.Col0:], r.Row1-r.Row0, r.Col1-r.Col0, p.cols)
			to = to[r.Len():]
		}
		return
	}
	v.Runs(func(variable *Variable, start, stride, count int) {
		data := host.Readable(variable)[start:]
		if stride == 1 {
			copy(to[:count], data)
		} else {
			for i := range to[:count] {
				to[i] = data[i*stride]
			}
		}
		to = to[count:]
	})
}

// Scatter sets v's elements from an array in row-major order. The pool may be nil.
func (v View) Scatter(from []uint32, host Data, pool *kernel.Pool) {
	if variable := v.Variable(); variable != nil && len(from) > 0 {
		data := host.Writable(variable, len(from) == variable.Len)
		if v.contiguous() {
			copy(data[v.offset:], from)
		} else {
			kernel.Copy(pool, v.over(data), Packed(from, v.Shape))
		}
		return
	}
	v.Runs(func(variable *Variable, start, stride, count int) {
		data := host.Writable(variable, false)[start:]
		for i, word := range from[:count] {
			data[i*stride] = word
		}
		from = from[count:]
	})
}
