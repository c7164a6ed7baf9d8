package graph

import (
	"fmt"
	"slices"
	"strings"

	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/ipu/kernel"
)

// WordOf encodes a number that the type must be able to hold.
func WordOf(x float64, t dtype.Type) uint32 {
	word, fits := t.Word(x)
	if !fits {
		low, high := t.Range()
		err := fault.New("%v does not fit %s, which holds %s to %s",
			x, t, host.FormatNumber(t, low), host.FormatNumber(t, high))
		if x >= low && x <= high {
			err = fault.New("%v does not fit %s, which has no fractions", x, t).
				WithFix(`use a float dtype: astype("float32") converts a tensor`)
		}
		err.Throw()
	}
	return word
}

func DataLen(data host.Data) int {
	if data.Array != nil {
		return data.Array.Len()
	}
	return len(data.Numbers)
}

// DataDType is the type that data brings with it.
func DataDType(data host.Data) dtype.Type {
	if data.Array != nil {
		return data.Array.DType
	}
	return data.DType.Or(dtype.Float32)
}

// DataMatches reports whether data is a nested array of the shape, or a flat one of its length.
func DataMatches(data host.Data, shape []int) bool {
	flat := len(data.Shape) <= 1 || data.Array != nil || DataLen(data) == 0
	return slices.Equal(data.Shape, shape) || flat && DataLen(data) == host.Count(shape)
}

// WordsOf is a copy of data in the device's form.
func WordsOf(data host.Data, t dtype.Type) []uint32 {
	a := data.Array
	if a != nil && a.DType == t && host.ItemSize(t) == 4 && !t.IsNarrowFloat() {
		return kernel.Clone(nil, host.As[uint32](a.Bytes))
	}
	if a != nil && a.DType.IsFloat() && t.IsNarrowFloat() {
		// A number that does not fit becomes NaN here, and is left for WordOf to refuse.
		words := kernel.Clone(nil, host.As[uint32](a.Bytes))
		if t.Round(words, true); kernel.FirstNaN(kernel.Floats(words)) < 0 {
			return words
		}
	}
	words := kernel.Alloc(DataLen(data))
	for i := range words {
		if a != nil {
			words[i] = WordOf(a.At(i), t)
		} else {
			words[i] = WordOf(data.Numbers[i], t)
		}
	}
	return words
}

func DescribeData(data host.Data) string {
	switch len(data.Shape) {
	case 0:
		return "a single value"
	case 1:
		return fmt.Sprintf("%d values", data.Shape[0])
	}
	return "data of the shape " + host.FormatShape(data.Shape)
}

// Words is WordsOf, for data that must fill the spec. In an error, what names the data's destination.
func (s Spec) Words(what string, data host.Data) []uint32 {
	if !DataMatches(data, s.Shape) {
		fault.New("%s has the shape %s, so it takes %d values, but got %s",
			what, host.FormatShape(s.Shape), host.Count(s.Shape), DescribeData(data)).Throw()
	}
	var words []uint32
	if thrown := fault.Catch(func() { words = WordsOf(data, s.DType) }); thrown != nil {
		thrown.Message = "in the data for " + what + ", " + thrown.Message
		thrown.Throw()
	}
	return words
}

// Checked is the spec with its default dtype, once its shape is known to be sound.
func (s Spec) Checked() Spec {
	CheckShape(s.Shape)
	return Spec{slices.Clone(s.Shape), s.DType.Or(dtype.Float32)}
}

func (s Spec) Equal(other Spec) bool {
	return s.DType == other.DType && slices.Equal(s.Shape, other.Shape)
}

func (s Spec) String() string { return s.DType.String() + " " + host.FormatShape(s.Shape) }

// Format writes values on one line, as a nested array.
func (s Spec) Format(words []uint32) string {
	if len(s.Shape) == 0 {
		return host.FormatNumber(s.DType, s.DType.Number(words[0]))
	}
	row := Spec{s.Shape[1:], s.DType}
	items := make([]string, s.Shape[0])
	for i := range items {
		items[i] = row.Format(words[i*host.Count(row.Shape):])
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// ChosenReplicas resolves a {replica} option to one replica, or to all of them.
func (g *Graph) ChosenReplicas(o ReplicaOption) (first, end int) {
	if o.Replica == nil {
		return 0, g.Target.Replicas
	}
	return g.CheckReplica(*o.Replica), *o.Replica + 1
}

func (g *Graph) CheckReplica(index int) int {
	if n := g.Target.Replicas; index < 0 || index >= n {
		fault.New("there is no replica %d: there are %d, from 0 to %d", index, n, n-1).Throw()
	}
	return index
}
