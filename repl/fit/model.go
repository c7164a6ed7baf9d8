package fit

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"

	"frepl/core/onnx"
	"frepl/core/pipeline"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/repl/modelfile"
	"frepl/repl/notebook"
	"frepl/viz/units"
)

const (
	mostBlocks    = 128
	mostSamples   = 1 << 16 // in a run, by default
	largestSearch = 1024    // micro batch
)

// ModelOptions say how to run an ONNX model.
type ModelOptions struct {
	modelfile.Options
	// GlobalBatch is the samples in one run, over all replicas. 0 chooses it from the model's size.
	GlobalBatch int
	// Partials is that of the products. By default it is the type of their operands.
	Partials modelfile.DType
}

// model is an ONNX file as a subject.
type model struct {
	*chain
	ModelOptions
	Machine
	path        string
	description onnx.Description
	names       []string // of the blocks
	// batchDims are the names of the dimension that is searched. If it has none, the micro batch is fixedBatch.
	batchDims  []string
	fixedBatch int
	loss       string // JavaScript
}

// Model searches for an ONNX model's best setups.
func Model(ctx context.Context, session Session, machine Machine, path string, o ModelOptions) (*Result, error) {
	m := &model{ModelOptions: o, Machine: machine, path: path}
	m.IPUs = cmp.Or(m.IPUs, 1)
	if err := m.open(); err != nil {
		return nil, err
	}
	r, err := m.search(ctx, session)
	if err != nil {
		return nil, err
	}
	r.title, r.Notes = filepath.Base(path), m.notes(r, o)
	return r, nil
}

// search cuts between layers. Where more IPUs do not help, one layer is too much for an IPU, so it cuts more finely.
func (m *model) search(ctx context.Context, session Session) (nearest *Result, err error) {
	for depth := 0; ; depth++ {
		modules := m.description.Blocks(mostBlocks, depth)
		if depth > 0 && len(modules) <= len(m.names) {
			return nearest, nil
		}
		r, err := m.searchBetween(newSearch(ctx, session), modules)
		if err != nil || r.Fits() || r.Larger != nil {
			return r, err
		}
		if nearest == nil || r.Plans[0].FullestTile < nearest.Plans[0].FullestTile {
			nearest = r
		}
	}
}

// searchBetween takes some modules as the blocks.
func (m *model) searchBetween(s *search, modules []string) (*Result, error) {
	if m.names = modules; len(modules) == 0 {
		m.names = []string{"the model"}
	}
	if err := m.probe(s); err != nil {
		return nil, err
	}
	s.subject, s.chain = m, m.chain
	return s.run(m.IPUs)
}

func (m *model) open() (err error) {
	if m.description, err = onnx.Describe(m.path); err != nil {
		return err
	}
	if m.Train {
		if m.loss, err = modelfile.Loss(m.path, m.description); err != nil {
			return err
		}
	}
	m.findBatch()
	if m.fixedBatch == 0 {
		return fault.New("a batch of 0 has no samples").WithFix("leave out its --dim, and it is searched")
	}
	m.Dims, err = modelfile.AllDims(m.path, m.description, m.Options)
	return err
}

// findBatch gives the first dimension of the inputs one size, although each input may have its own name for it.
func (m *model) findBatch() {
	size, fixed := m.Dims.Find(m.description.BatchDim())
	if inputs := m.description.InputInfos(); !fixed && m.description.BatchDim() == "" {
		size, fixed = 1, true
		if len(inputs) > 0 && len(inputs[0].Shape) > 0 {
			size = inputs[0].Shape[0].Size
		}
	}
	m.Dims, m.fixedBatch = slices.Clone(m.Dims), 1
	if fixed {
		m.fixedBatch = size
	}
	for _, name := range m.description.BatchDims() {
		if _, given := m.Dims.Find(name); given {
			continue
		}
		m.Dims = append(m.Dims, modelfile.Dim{Name: name, Size: m.fixedBatch})
		if !fixed {
			m.batchDims = append(m.batchDims, name)
		}
	}
}

// probe builds all the blocks on one IPU: at the smallest micro batch, and at one that needs a fair part of a tile.
func (m *model) probe(s *search) error {
	var probes [2]pipeline.Census
	batches := [2]int{m.fixedBatch, m.fixedBatch}
	for i := range probes {
		if i > 0 && batches[1] == batches[0] {
			probes[1] = probes[0]
			break
		}
		s.Announce(fmt.Sprintf("measuring %s at a micro batch of %d", units.Count(len(m.names), "block"), batches[i]))
		engine, err := s.Build(s.ctx, []notebook.Cell{scriptCell(m.probeScript(batches[i]))}, s.memos)
		if err != nil {
			return err
		}
		probes[i] = engine.Pipelines()[0]
		if i == 0 {
			m.GlobalBatch = cmp.Or(m.GlobalBatch, m.usualGlobalBatch(weightCount(probes[0])))
			batches[1] = m.secondBatch(probes[0])
		}
	}
	m.chain = newChain(m.Chip, m.names, probes, batches)
	if m.Train {
		m.statePerWeight = 2 * dtype.Float32.Size() // AdamW's, where the probes have plain SGD
	}
	for i := range m.blocks {
		m.blocks[i].sharesCode = true
	}
	return nil
}

// usualGlobalBatch grows with the model, so that the update is a small part of a run. It gives BERT-large the 65,536
// that Graphcore trains it with, and ResNet-50 4,096.
func (m *model) usualGlobalBatch(weights int) int {
	const weightsPerSample, samplesPerIPU, microBatchesPerIPU = 4096, 256, 16
	samples := min(max(weights/weightsPerSample, samplesPerIPU*m.IPUs), mostSamples)
	// Few micro batches would leave a pipeline filling and draining all the time.
	return max(1<<(bits.Len(uint(samples))-1), microBatchesPerIPU*m.IPUs*m.fixedBatch)
}

func (m *model) secondBatch(first pipeline.Census) int {
	if m.batchDims == nil {
		return m.fixedBatch
	}
	largest := 1
	for _, stage := range first.Stages {
		largest = max(largest, stage.KeptBytes, 16*stage.PassedBytes)
	}
	room := m.Chip.BytesPerTile * m.Chip.TilesPerIPU / 24
	return max(min(room/largest, m.GlobalBatch/m.IPUs, largestSearch/4), 2)
}

// microBatchSizes are 1, 2, 3, 4, 6, 8, 12 and so on.
func (m *model) microBatchSizes() []int {
	if m.batchDims == nil {
		return []int{m.fixedBatch}
	}
	sizes := []int{1}
	for size := 2; size < largestSearch; size *= 2 {
		sizes = append(sizes, size, size+size/2)
	}
	return append(sizes, largestSearch)
}

func (m *model) shapes(ipus int) (shapes []shape) {
	for _, spread := range m.spreads(ipus) {
		// PopTorch refuses fewer micro batches than there are phases.
		phases := phasesOf(spread.stages, m.Train)
		for i, size := range m.microBatchSizes() {
			each := size * spread.replicas
			count := max((m.GlobalBatch+each/2)/each, 1)
			isOff := 32*max(count*each-m.GlobalBatch, m.GlobalBatch-count*each) > m.GlobalBatch
			if i > 0 && (count < phases || isOff) {
				continue
			}
			base := Settings{IPUs: ipus, Replicas: spread.replicas, MicroBatch: size, MicroBatches: count}
			shapes = append(shapes, m.variations(base, spread.stages, true)...)
		}
	}
	return shapes
}

// spread is a way to share out the IPUs.
type spread struct{ replicas, stages int }

func (m *model) spreads(ipus int) (spreads []spread) {
	if m.Replicas > 0 {
		for stages := 1; stages <= min(ipus/m.Replicas, len(m.blocks)); stages++ {
			spreads = append(spreads, spread{replicas: m.Replicas, stages: stages})
		}
		return spreads
	}
	for each := 1; each <= ipus; each++ {
		if ipus%each != 0 {
			continue
		}
		// A model whose last block goes back to IPU 0 has one block fewer for the others.
		most := cmp.Or(m.tail, len(m.blocks))
		spreads = append(spreads, spread{replicas: ipus / each, stages: min(each, most)})
		if each >= most {
			break
		}
	}
	return spreads
}

func (m *model) notes(r *Result, given ModelOptions) (notes []string) {
	if given.GlobalBatch == 0 && r.Fits() {
		unit := "A run"
		if m.Train {
			unit = "An update"
		}
		notes = append(notes, fmt.Sprintf("%s takes about %s samples; --global-batch N changes that.",
			unit, units.Exact(m.GlobalBatch)))
	}
	isHalf := dtype.Type(m.DType) == dtype.Float16 || m.description.HasHalfWeights()
	switch {
	case !isHalf && !r.Fits():
		notes = append(notes, "--dtype float16 would halve the weights and the activations.")
	case !isHalf && m.DType.String() == "":
		notes = append(notes, "This is float32. IPUs are usually run with --dtype float16, which is quicker.")
	case isHalf && given.Partials.String() == "" && r.Fits():
		notes = append(notes, "Products add up in float16, as in Graphcore's models; --partials float32 is more exact.")
	}
	if m.description.BatchDim() == "" {
		notes = append(notes, "The file fixes the micro batch. Export it with a named first dimension to have it searched.")
	}
	if len(m.blocks) == 1 && m.IPUs > 1 {
		notes = append(notes, "The file names no layers to cut between, so only replicas were tried.")
	}
	return notes
}
