package kernel

const (
	// chunkDepth is how many terms' weights a block of pixels takes at a time. They and the next, which are
	// prefetched meanwhile, stay in the second-level cache. A single slab that is deeper is taken whole.
	chunkDepth = 600
	// fewWeights is how many weights stay in that cache all together. Blocks are then small, and so stay there too.
	fewWeights = 96 << 10
	// smallBlock and largeBlock are the words that a block reads or writes, with few weights and with more.
	smallBlock, largeBlock = 32 << 10, 128 << 10
	// mostKeptRuns and mostKeptPixels bound the memory of a schedule that is kept.
	mostKeptRuns, mostKeptPixels = 32 << 10, 128 << 10
)

// Schedules keeps what was worked out for a convolution or a product, for later ones of the same sizes and slabs.
// Its zero value is ready to use.
type Schedules struct{ kept map[scheduleKey]*schedule }

type scheduleKey struct {
	inputStrides [inputChannels + 1]int
	pixels, cols int
	threads      int
	level        level
}

// schedule is the order in which a convolution is computed.
type schedule struct {
	classes []outputClass
	blocks  []pixelBlock
	chunks  []chunk
	// stackLen is the words that one tile's unfinished sums need.
	stackLen int
}

// chunk is some slabs whose weights are used together.
type chunk struct {
	slabs    []orderedSlab
	termsEnd int         // of this chunk and the earlier ones
	runs     [][]termRun // by class; nil if there are too many to keep
}

// orderedSlab is a slab with its place in the sum.
type orderedSlab struct {
	Slab
	end chainEnd
}

func (c *convolver) scheduleFor(threads int) *schedule {
	if c.Schedules == nil || c.pixels > mostKeptPixels {
		return c.newSchedule(threads)
	}
	k := scheduleKey{[inputChannels + 1]int(c.Input.Strides), c.pixels, c.cols, threads, c.level}
	if c.Schedules.kept == nil {
		c.Schedules.kept = map[scheduleKey]*schedule{}
	}
	if c.Schedules.kept[k] == nil {
		c.Schedules.kept[k] = c.newSchedule(threads)
	}
	return c.Schedules.kept[k]
}

func (c *convolver) newSchedule(threads int) *schedule {
	s := &schedule{}
	s.classes, s.blocks = c.classifyOutputs(c.blockHeight(threads))
	slabs := c.orderSlabs()
	for _, slab := range slabs {
		s.stackLen = max(s.stackLen, slab.end.top+stackSlot)
	}
	s.chunks = cutIntoChunks(slabs)
	kept := 0
	for i := 0; i < len(s.chunks) && kept < mostKeptRuns; i++ {
		chunk := &s.chunks[i]
		chunk.runs = make([][]termRun, len(s.classes))
		for class := 0; class < len(s.classes) && kept < mostKeptRuns; class++ {
			chunk.runs[class] = c.listRuns(nil, &s.classes[class], chunk.slabs)
			kept += len(chunk.runs[class])
		}
	}
	return s
}

// blockHeight is the number of pixels in a block.
func (c *convolver) blockHeight(threads int) int {
	const least, leastWithManyWeights, most = 4 * tileRows, 22 * tileRows, 66 * tileRows
	channels := max(1, c.Input.Shape[inputGroups]*c.Input.Shape[inputChannels])
	height := max(least, smallBlock/max(channels, c.products*c.cols))
	if c.packedLen() > fewWeights {
		height = max(leastWithManyWeights, largeBlock/channels)
	}
	blocks := ceilDiv(c.pixels, min(height, most))
	if sharesBlocks(blocks, threads) || blocks*c.panels()%threads != 0 && c.panels() < chunksPerThread*threads {
		blocks = roundUp(blocks, threads)
	}
	return roundUp(ceilDiv(c.pixels, blocks), tileRows)
}

// sharesBlocks says whether there are enough blocks for each thread to take whole ones.
func sharesBlocks(blocks, threads int) bool { return threads == 1 || blocks >= 2*threads }

// orderSlabs works out how each slab's chain joins the sums on the stack.
func (c *convolver) orderSlabs() (ordered []orderedSlab) {
	fanIns, top := c.FanIns, 0
	if len(fanIns) == 0 {
		fanIns = []int{len(c.Slabs)}
	}
	for index, list := range c.Slabs {
		for i, slab := range list {
			end := chainEnd{then: chainWaits, top: top, adds: min(i, 1)}
			// A sum that is complete becomes a term of the next stage.
			complete := i == len(list)-1
			for stage, place := 0, index; complete && stage < len(fanIns); stage++ {
				within := place % fanIns[stage]
				end.adds += min(within, 1)
				complete, place = within == fanIns[stage]-1, place/fanIns[stage]
			}
			ordered = append(ordered, orderedSlab{slab, end})
			top += (1 - end.adds) * stackSlot
		}
	}
	return ordered
}

// cutIntoChunks also marks the chains after which a tile pauses or finishes.
func cutIntoChunks(slabs []orderedSlab) (chunks []chunk) {
	for terms := 0; len(slabs) > 0; {
		count, depth := 1, slabs[0].terms()
		for ; count < len(slabs) && depth+slabs[count].terms() <= chunkDepth; count++ {
			depth += slabs[count].terms()
		}
		slabs[count-1].end.then = chainPauses
		if count == len(slabs) {
			slabs[count-1].end.then = chainFinishes
		}
		terms += depth
		chunks = append(chunks, chunk{slabs: slabs[:count], termsEnd: terms})
		slabs = slabs[count:]
	}
	return chunks
}

func (s Slab) terms() int {
	return s.Channels.Len() * s.Taps[0].Len() * s.Taps[1].Len() * s.Taps[2].Len()
}
