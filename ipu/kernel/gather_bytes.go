package kernel

import "slices"

// GatherBytes is GatherRows for rows of any number of bytes.
func GatherBytes(p *Pool, dst, table []uint8, indices []uint32, rowBytes int) {
	p.For(len(indices), ceilDiv(copyGrain*wordBytes, rowBytes+cacheLine), func(_, begin, end int) {
		host.gatherBytes(dst[begin*rowBytes:], table, indices[begin:end], rowBytes)
	})
}

func (l level) gatherBytes(dst, table []uint8, indices []uint32, rowBytes int) {
	if len(indices) > 0 && (int(slices.Max(indices))+1)*rowBytes > len(table) || len(indices)*rowBytes > len(dst) {
		panic("kernel: rows outside their arrays")
	}
	if rowBytes < wordBytes {
		l = levelGo
	}
	l.pickBytes(dst, table, indices, rowBytes/wordBytes, rowBytes)
}

func pickBytesGo(dst, src []uint8, indices []uint32, _, rowBytes int) {
	for i, row := range indices {
		copy(dst[i*rowBytes:][:rowBytes], src[int(row)*rowBytes:])
	}
}
