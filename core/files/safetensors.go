package files

import (
	"cmp"
	"io"
	"math"
	"slices"

	"frepl/core/host"
	"frepl/internal/fault"
)

func readSafetensors(file *io.SectionReader, memory *budget) (Contents, error) {
	return readTensors(file, memory, stored.read)
}

type arrayReader func(s stored, r io.Reader, memory *budget) (*host.Array, error)

func readTensors(file *io.SectionReader, memory *budget, read arrayReader) (Contents, error) {
	header, dataSize, err := readSafetensorsHeader(file)
	if err != nil {
		return Contents{}, err
	}
	slices.SortFunc(header.tensors, func(a, b tensorEntry) int {
		return cmp.Or(slices.Compare(a.Offsets, b.Offsets), cmp.Compare(a.name, b.name))
	})
	layouts := make([]stored, len(header.tensors))
	var end uint64
	for i, entry := range header.tensors {
		layouts[i], err = checkTensor(entry, end, dataSize)
		if err == nil {
			err = layouts[i].applyScale(entry.name, header.metadata)
		}
		if err != nil {
			return Contents{}, within("tensor "+quote(entry.name), err)
		}
		end = entry.Offsets[1]
	}
	if end != dataSize {
		return Contents{}, fault.New("the header accounts for %d bytes of data, but there are %d", end, dataSize)
	}

	contents := Contents{Arrays: make([]Named, len(layouts)), Metadata: header.metadata}
	for i, entry := range header.tensors {
		array, err := read(layouts[i], file, memory)
		if err != nil {
			return Contents{}, within("tensor "+quote(entry.name), err)
		}
		contents.Arrays[i] = Named{entry.name, array}
	}
	return contents, nil
}

// checkTensor checks a header's entry. Tensors must follow one another with no gap and no overlap.
func checkTensor(info tensorEntry, previousEnd, dataSize uint64) (stored, error) {
	begin, end := info.Offsets[0], info.Offsets[1]
	e, known := findElement(func(e element) bool { return e.safetensors == info.DType })
	switch {
	case !known:
		return stored{}, fault.New("its dtype %s is not one that tensors have", quote(info.DType)).
			WithFix("in PyTorch, save t.float()")
	case begin != previousEnd || end < begin:
		return stored{}, fault.New("its data lies at bytes %d to %d, but should start at %d", begin, end, previousEnd)
	case end > dataSize:
		return stored{}, fault.New("the file is truncated: this tensor ends at byte %d of the data, "+
			"and there are only %d",
			end, dataSize)
	}
	s := stored{element: e, shape: make([]int, len(info.Shape))}
	for dim, size := range info.Shape {
		s.shape[dim] = int(min(size, math.MaxInt))
	}
	return s, s.checkSize(int64(end - begin))
}

// SafetensorsEncoder writes c's Arrays and Metadata.
func SafetensorsEncoder(c Contents) func(io.Writer) error {
	return func(w io.Writer) error {
		if err := checkNames(c.Arrays); err != nil {
			return err
		}
		// With the widest elements first, every tensor is aligned.
		arrays := slices.SortedFunc(slices.Values(c.Arrays), func(a, b Named) int {
			return cmp.Or(b.Array.DType.Size()-a.Array.DType.Size(), cmp.Compare(a.Name, b.Name))
		})
		if err := writeSafetensorsHeader(w, arrays, withScales(c)); err != nil {
			return err
		}
		for _, named := range arrays {
			if _, err := w.Write(fileBytes(named.Array)); err != nil {
				return err
			}
		}
		return nil
	}
}
