package buckets

import (
	"cmp"
	"iter"
	"slices"
)

// A bucket's meta-info is subgroups, one after another, and then a 0. A subgroup has, in this order:
//
//   - a header;
//   - row shares, which give each worker whole rows of a product (only for 1 × 1 blocks: for larger ones,
//     the workers divide the batch);
//   - gradient shares, which give each worker an equal number of blocks;
//   - for each row, its offset, its number of blocks, and their column offsets.
//
// Offsets count blocks from the part's corner. A vertex scales them by its batch, so that one
// pattern serves every batch size.
//
// These are the words of the header.
const (
	idWord = iota
	rowPartWord
	colPartWord
	blocksWord     // also the distance to the next subgroup's values
	lengthWord     // the distance to the next subgroup
	lastRowWord    // the number of rows, less one
	gradSharesWord // the number of gradient shares
	blockHeaderWords

	// The header for 1 × 1 blocks has two more.
	rowSharesWord      = blockHeaderWords     // the number of row shares
	waysWord           = blockHeaderWords + 1 // how many workers divide the batch of each row share
	elementHeaderWords = blockHeaderWords + 2
)

const (
	endOfBucket = 0 // in place of an id

	rowWords       = 2 // a row's offset and its number of blocks
	gradShareWords = 4 // the fields of a share, in order, without rows
	rowShareWords  = 5 // all the fields of a share

	// maxSubgroupBlocks keeps a subgroup's length within a word, even with a row for each block.
	maxSubgroupBlocks = 20_000
)

// share is the consecutive blocks of a subgroup that one worker takes.
type share struct {
	first   int // the index of its first block
	blocks  int
	rowWord int // where the row of its first block starts, among the subgroup's words
	skip    int // the blocks of that row that belong to earlier shares
	rows    int
}

// entry is a block's place in its part.
type entry struct{ row, col int32 }

// headerWords is the length of a subgroup's header and shares.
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

// encode appends a subgroup to words. The entries of a row must follow each other.
// Its gradient is divided among at most gradWorkers.
func (g *Geometry) encode(words []uint32, part int, entries []entry, gradWorkers int) []uint32 {
	var starts []int // the first entry of each row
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
	rowShares := min(g.Workers, rows)
	gradShares := min(gradWorkers, blocks)
	rowWord := func(row int) int { return g.headerWords(rows, gradShares) + rowWords*row + starts[row] }

	id, length := part+1, rowWord(rows)
	put(id, part/g.Cols.Parts, part%g.Cols.Parts, blocks, length, rows-1, gradShares)
	if g.Block == 1 {
		put(rowShares, g.Workers/rowShares)
		begin := 0
		for worker := 1; worker <= rowShares; worker++ {
			end := worker * rows / rowShares
			if rows > 2*g.Workers {
				// With this many rows, the workers can get about as many blocks each. Each keeps at least one row.
				end, _ = slices.BinarySearch(starts, worker*blocks/rowShares)
				end = min(max(end, begin+1), rows-rowShares+worker)
			}
			put(starts[begin], starts[end]-starts[begin], rowWord(begin), 0, end-begin)
			begin = end
		}
	}
	for worker := range gradShares {
		begin, end := worker*blocks/gradShares, (worker+1)*blocks/gradShares
		nextRow, _ := slices.BinarySearch(starts, begin+1)
		row := nextRow - 1
		put(begin, end-begin, rowWord(row), begin-starts[row])
	}
	for row, begin := range starts[:rows] {
		put(int(entries[begin].row), starts[row+1]-begin)
		for _, e := range entries[begin:starts[row+1]] {
			put(int(e.col))
		}
	}
	return words
}

// subgroup reads one subgroup's meta-info in place.
type subgroup struct {
	words                 []uint32
	firstSlot             int // the place of its first block among the bucket's values
	rowShares, gradShares []uint32
}

// subgroups decodes a bucket.
func (g *Geometry) subgroups(meta []uint32) iter.Seq[subgroup] {
	return func(yield func(subgroup) bool) {
		rest, slot := meta, 0
		for rest[idWord] != endOfBucket {
			s := subgroup{words: rest[:rest[lengthWord]], firstSlot: slot}
			shares := s.words[blockHeaderWords:]
			if g.Block == 1 {
				s.rowShares = s.words[elementHeaderWords:][:rowShareWords*s.words[rowSharesWord]]
				shares = s.words[elementHeaderWords+len(s.rowShares):]
			}
			s.gradShares = shares[:gradShareWords*s.words[gradSharesWord]]
			if !yield(s) {
				return
			}
			slot += s.blocks()
			rest = rest[len(s.words):]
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
		worker.rows = int(words[rowShareWords-1])
		if !yield(worker) {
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
	at, skip := of.rowWord, of.skip
	for done := 0; done < of.blocks; {
		row, count := int(s.words[at]), int(s.words[at+1])
		taken := min(count-skip, of.blocks-done)
		visit(row, s.words[at+rowWords+skip:][:taken], s.firstSlot+of.first+done)
		at += rowWords + count
		done += taken
		skip = 0
	}
}

// transposed lists the entries of the subgroup's transpose, row by row, and the slot that each one's value comes from.
func (s subgroup) transposed() (entries []entry, slots []int) {
	var swapped []entry
	s.eachRow(s.whole(), func(row int, cols []uint32, slot int) {
		for i, col := range cols {
			swapped = append(swapped, entry{row: int32(col), col: int32(row)})
			slots = append(slots, slot+i)
		}
	})
	entryAt := func(slot int) entry { return swapped[slot-s.firstSlot] }
	slices.SortFunc(slots, func(a, b int) int { return cmp.Or(int(entryAt(a).row-entryAt(b).row), a-b) })
	for _, slot := range slots {
		entries = append(entries, entryAt(slot))
	}
	return entries, slots
}

// TransposeValues writes a bucket's values to dst in the order of its transpose, which GradA reads.
func (g *Geometry) TransposeValues(dst, values, meta []uint32) {
	for s := range g.subgroups(meta) {
		_, slots := s.transposed()
		for i, slot := range slots {
			dst[s.firstSlot+i] = values[slot]
		}
	}
}
