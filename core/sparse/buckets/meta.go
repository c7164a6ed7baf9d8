package buckets

import (
	"cmp"
	"iter"
	"slices"
)

// A bucket's meta-info is subgroups, one after another, and then a 0. A subgroup is blocks of one
// part: a header, the workers' shares, and for each row its offset, its count and its blocks' columns.
// Offsets count blocks from the part's corner. A vertex scales them by its batch, so that one
// pattern serves every batch size.
const (
	idWord = iota
	rowPartWord
	colPartWord
	blocksWord // also the distance to the next subgroup's values
	lengthWord // the distance to the next subgroup
	lastRowWord
	gradSharesWord
	blockHeaderWords

	// Only single elements share rows among workers. For blocks, the workers share the batch.
	rowSharesWord      = blockHeaderWords
	waysWord           = blockHeaderWords + 1 // how many workers share the batch of each share of rows
	elementHeaderWords = blockHeaderWords + 2

	endOfBucket = 0 // in place of an id

	rowWords       = 2
	gradShareWords = 4
	rowShareWords  = 5

	// maxSubgroupBlocks keeps a subgroup's length within a word, even with a row for each block.
	maxSubgroupBlocks = 20_000
)

// share is the blocks that one worker takes. They begin skip blocks into the row at rowWord.
type share struct{ first, blocks, rowWord, skip, rows int }

// entry is a block's place in its part.
type entry struct{ row, col int32 }

func (g *Geometry) headerWords(rows, gradShares int) int {
	words := gradShareWords * gradShares
	if g.Block > 1 {
		return blockHeaderWords + words
	}
	return elementHeaderWords + rowShareWords*min(g.Workers, rows) + words
}

func (g *Geometry) subgroupWords(rows, blocks int) int {
	if blocks == 0 {
		return 0
	}
	return g.headerWords(rows, min(g.Workers, blocks)) + rowWords*rows + blocks
}

// encode appends a subgroup. The entries of a row follow each other. Its gradient is shared among so many workers.
func (g *Geometry) encode(words []uint32, part int, entries []entry, gradWorkers int) []uint32 {
	var starts []int // of each row
	for i, e := range entries {
		if i == 0 || e.row != entries[i-1].row {
			starts = append(starts, i)
		}
	}
	rows, blocks := len(starts), len(entries)
	starts = append(starts, blocks)
	put := func(numbers ...int) {
		for _, n := range numbers {
			words = append(words, uint32(n))
		}
	}
	rowShares, gradShares := min(g.Workers, rows), min(gradWorkers, blocks)
	rowWord := func(row int) int { return g.headerWords(rows, gradShares) + rowWords*row + starts[row] }
	put(part+1, part/g.Cols.Parts, part%g.Cols.Parts, blocks, rowWord(rows), rows-1, gradShares)
	if g.Block == 1 {
		put(rowShares, g.Workers/rowShares)
		for worker, begin := 1, 0; worker <= rowShares; worker++ {
			end := worker * rows / rowShares
			if rows > 2*g.Workers { // enough to even out their blocks, and still leave each worker a row
				end, _ = slices.BinarySearch(starts, worker*blocks/rowShares)
				end = min(max(end, begin+1), rows-rowShares+worker)
			}
			put(starts[begin], starts[end]-starts[begin], rowWord(begin), 0, end-begin)
			begin = end
		}
	}
	for worker := range gradShares {
		begin, end := worker*blocks/gradShares, (worker+1)*blocks/gradShares
		next, _ := slices.BinarySearch(starts, begin+1)
		put(begin, end-begin, rowWord(next-1), begin-starts[next-1])
	}
	for row, begin := range starts[:rows] {
		put(int(entries[begin].row), starts[row+1]-begin)
		for _, e := range entries[begin:starts[row+1]] {
			put(int(e.col))
		}
	}
	return words
}

// subgroup is a window on one subgroup's meta-info.
type subgroup struct {
	words                 []uint32
	firstSlot             int // the place of its first block among the bucket's values
	rowShares, gradShares []uint32
}

// subgroups decodes a bucket.
func (g *Geometry) subgroups(meta []uint32) iter.Seq[subgroup] {
	return func(yield func(subgroup) bool) {
		for slot, rest := 0, meta; rest[idWord] != endOfBucket; slot, rest = slot+int(rest[blocksWord]), rest[rest[lengthWord]:] {
			s := subgroup{words: rest[:rest[lengthWord]], firstSlot: slot}
			shares := s.words[blockHeaderWords:]
			if g.Block == 1 {
				s.rowShares = s.words[elementHeaderWords:][:rowShareWords*s.words[rowSharesWord]]
				shares = s.words[elementHeaderWords+len(s.rowShares):]
			}
			if s.gradShares = shares[:gradShareWords*s.words[gradSharesWord]]; !yield(s) {
				return
			}
		}
	}
}

func (s subgroup) id() int      { return int(s.words[idWord]) }
func (s subgroup) rowPart() int { return int(s.words[rowPartWord]) }
func (s subgroup) colPart() int { return int(s.words[colPartWord]) }
func (s subgroup) blocks() int  { return int(s.words[blocksWord]) }
func (s subgroup) ways() int    { return int(s.words[waysWord]) }

func shareAt(words []uint32) share {
	return share{first: int(words[0]), blocks: int(words[1]), rowWord: int(words[2]), skip: int(words[3])}
}

// whole is all of the subgroup as one share.
func (s subgroup) whole() share {
	return share{blocks: s.blocks(), rowWord: shareAt(s.gradShares).rowWord, rows: int(s.words[lastRowWord]) + 1}
}

// byRows yields the workers' shares of whole rows.
func (s subgroup) byRows(yield func(share) bool) {
	for words := range slices.Chunk(s.rowShares, rowShareWords) {
		worker := shareAt(words)
		if worker.rows = int(words[rowShareWords-1]); !yield(worker) {
			return
		}
	}
}

// byBlocks yields the workers' even shares of the blocks.
func (s subgroup) byBlocks(yield func(share) bool) {
	for words := range slices.Chunk(s.gradShares, gradShareWords) {
		if !yield(shareAt(words)) {
			return
		}
	}
}

// eachRow visits a share's rows, with the columns of their blocks and the slot of the first.
func (s subgroup) eachRow(of share, visit func(row int, cols []uint32, slot int)) {
	for at, skip, done := of.rowWord, of.skip, 0; done < of.blocks; skip = 0 {
		count := int(s.words[at+1])
		cols := s.words[at+rowWords+skip:][:min(count-skip, of.blocks-done)]
		visit(int(s.words[at]), cols, s.firstSlot+of.first+done)
		at, done = at+rowWords+count, done+len(cols)
	}
}

// transposed lists the subgroup's entries with rows and columns swapped, in the order of their new rows, and their slots.
func (s subgroup) transposed() (entries []entry, slots []int) {
	var swapped []entry
	s.eachRow(s.whole(), func(row int, cols []uint32, slot int) {
		for i, col := range cols {
			swapped, slots = append(swapped, entry{int32(col), int32(row)}), append(slots, slot+i)
		}
	})
	slices.SortFunc(slots, func(a, b int) int { return cmp.Or(int(swapped[a-s.firstSlot].row-swapped[b-s.firstSlot].row), a-b) })
	for _, slot := range slots {
		entries = append(entries, swapped[slot-s.firstSlot])
	}
	return entries, slots
}

// TransposeValues fills a bucket of the second set, which holds the transpose of its tile's first bucket.
func (g *Geometry) TransposeValues(dst, values, meta []uint32) {
	for s := range g.subgroups(meta) {
		_, slots := s.transposed()
		for i, slot := range slots {
			dst[s.firstSlot+i] = values[slot]
		}
	}
}
