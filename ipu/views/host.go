package views

import (
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// Data gives the host array that holds a variable's elements.
type Data interface {
	Readable(v *Variable) dtype.Array
	// Writable is safe to change. If all is true, the caller overwrites every element.
	Writable(v *Variable, all bool) dtype.Array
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

// Strided gives v's elements: where they lie if v is a window on one variable's words, and otherwise in scratch memory.
func (v View) Strided(host Assembler) kernel.Strided {
	variable := v.Variable()
	if variable == nil {
		return assembly{host, map[source][]uint32{}}.strided(v)
	}
	array := host.Readable(variable)
	if array.IsCoded() {
		return v.decoded(array, host)
	}
	return v.over(array.Memory)
}

// assembly puts composites together on the host, each once however many parts are windows on it.
type assembly struct {
	host Assembler
	made map[source][]uint32
}

func (a assembly) strided(v View) kernel.Strided {
	if v.Variable() != nil {
		return v.Strided(a.host)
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
		if array := host.Readable(variable); !array.IsCoded() {
			kernel.ReadRange(to, v.over(array.Memory), 0)
			return
		}
	}
	if p, ok := v.source.(*picking); ok && v.contiguous() && p.from.Contiguous() && len(to) == p.len() {
		array := host.Readable(p.from.Variable())
		for _, r := range p.rects {
			array.ReadRows(to[:r.Len()], p.from.offset+r.Row0*p.cols+r.Col0, r.Col1-r.Col0, p.cols)
			to = to[r.Len():]
		}
		return
	}
	v.Runs(func(variable *Variable, start, stride, count int) {
		host.Readable(variable).ReadRun(to[:count], start, stride)
		to = to[count:]
	})
}

// Scatter sets v's elements from an array in row-major order. The pool may be nil.
func (v View) Scatter(from []uint32, host Data, pool *kernel.Pool) {
	if variable := v.Variable(); variable != nil && len(from) > 0 {
		switch array := host.Writable(variable, len(from) == variable.Len); {
		case v.contiguous():
			array.Write(v.offset, from)
		case array.IsCoded():
			v.encode(array, from, pool)
		default:
			kernel.Copy(pool, v.over(array.Memory), Packed(from, v.Shape))
		}
		return
	}
	v.Runs(func(variable *Variable, start, stride, count int) {
		host.Writable(variable, false).WriteRun(start, stride, from[:count])
		from = from[count:]
	})
}
