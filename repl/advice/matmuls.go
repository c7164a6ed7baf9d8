package advice

import (
	"fmt"
	"slices"

	"frepl/ipu"
	"frepl/ipu/dtype"
	"frepl/ipu/origin"
	"frepl/ipu/reason"
)

// product is a matMul, a convolution or a layer that has one in the user's code, with
// the steps of all its calls and their gradients.
type product struct {
	*path
	call  *node
	steps []*ipu.Step
	// planning is the options of the fr.planning round it, if that is where it takes its own from.
	planning *node
}

// scratch is the most that one of its steps needs on a tile for partials and for what it receives.
func (p product) scratch() (most int) {
	for _, step := range p.steps {
		bytes := step.Cost.Buffers.Max()
		for _, use := range step.Uses {
			if v := use.Variable; v.Placement().Reason.Kind == reason.KindPartials {
				bytes += v.Layout().Counts().Max() * v.DType.Size()
			}
		}
		most = max(most, bytes)
	}
	return most
}

func (p product) inSeries() bool {
	return slices.ContainsFunc(p.steps, func(step *ipu.Step) bool {
		return step.Origin.Sliced
	})
}

func (p product) halfWithFullPartials() bool {
	if p.planning.hasOption("partials", `"float16"`) {
		return false
	}
	return p.tensors[0].DType == dtype.Float16 && slices.ContainsFunc(p.steps, func(step *ipu.Step) bool {
		return slices.ContainsFunc(step.Uses, func(use ipu.Use) bool { return use.Variable.DType == dtype.Float32 })
	})
}

// isLayer reports whether the op makes products of its own, but takes their options only from fr.planning.
func (p *path) isLayer() bool {
	return p.role != origin.Product && len(p.tensors) > 0 && slices.ContainsFunc(p.steps, func(step *ipu.Step) bool {
		return step.Origin.Role == origin.Product && step.Origin.Source == p.at() && !step.Origin.Backward
	})
}

type products []product

func (s *survey) products() (list products) {
	for _, p := range s.paths {
		listed := slices.ContainsFunc(list, func(known product) bool { return known.at() == p.at() })
		if !listed && (p.role == origin.Product && len(p.tensors) == 2 || p.isLayer()) {
			list = append(list, product{p, s.call(p.at()), s.stepsFrom(p.at()), s.planningOf(p)})
		}
	}
	return list
}

func (s *survey) planningOf(p *path) *node {
	wrapper, inside := s.within(p, "planning")
	args := s.call(wrapper).arguments()
	if !inside || len(args) != 2 || !p.isLayer() && len(s.call(p.at()).arguments()) != 2 {
		return nil
	}
	return args[0]
}

func (list products) where(wanted func(product) bool) products {
	return slices.DeleteFunc(slices.Clone(list), func(p product) bool { return !wanted(p) })
}

// set gives an option to those of the products whose text allows it. Where an fr.planning has it, that is changed.
func (list products) set(key, value string) (e edit) {
	changed := map[*node]bool{}
	for _, p := range list {
		if p.planning.property(key) != nil {
			if !changed[p.planning] {
				e, changed[p.planning] = append(e, p.planning.setKey(key, value)...), true
			}
			continue
		}
		isInside := func(outer product) bool {
			return outer.call != nil && outer.call != p.call && outer.isLayer() && outer.call.holdsPlace(p.at())
		}
		if p.isLayer() && slices.ContainsFunc(list, isInside) {
			continue // the wrapper round the other holds it too
		}
		if p.isLayer() {
			e = append(e, p.call.surround(fmt.Sprintf("fr.planning({%s: %s}, () => ", key, value), ")")...)
		} else {
			e = append(e, p.call.setOption(2, key, value)...)
		}
	}
	return e
}

func (list products) name() string {
	if len(list) == 1 {
		return "the " + list[0].noun()
	}
	return fmt.Sprintf("%d %s", len(list), list.plural())
}

// plural is "matmuls" or "convs", or "products" for a mixture.
func (list products) plural() string {
	if slices.ContainsFunc(list, func(p product) bool { return p.op != list[0].op }) {
		return "products"
	}
	return list[0].noun() + "s"
}

const proportion = "availableMemoryProportion"

func (s *survey) matMulOptions() (found []candidate) {
	products := s.products()
	if len(products) == 0 {
		return nil
	}
	if half := products.where(product.halfWithFullPartials); len(half) > 0 {
		found = append(found, candidate{
			topic: "float16 partials", title: "Use float16 partials in " + half.name(), at: half[0].at(),
			ways:   ways(half.set("partials", `"float16"`)),
			caveat: "sums are less exact", obstacle: `give it {partials: "float16"}; ` + notMechanical,
		})
	}
	if sliced := products.where(product.inSeries); len(sliced) > 0 && s.Fits {
		more := candidate{
			topic: "more room for " + products.plural(), title: "Give " + sliced.name() + " more room, to run in fewer slices",
			at:   sliced[0].at(),
			ways: ways(sliced.set(proportion, "0.6"), sliced.set(proportion, "0.9")),
		}
		more.stopWhen(func(best measurement) bool { return !best.Fits })
		found = append(found, more)
	}
	// Less room only costs time, so it is for a graph that is short of memory, but not by several times.
	capacity := s.graph.Target.BytesPerTile
	lower := candidate{
		topic: "less room for " + products.plural(), title: "Give " + products.plural() + " less room, so that they run in slices",
		obstacle: "lower its " + proportion + "; " + notMechanical,
	}
	percents := []int{20, 10, 5}
	if s.bytes > capacity*s.graph.Target.Tiles*3/2 {
		percents = percents[1:2] // none would be enough, and each takes time to try
	}
	for _, percent := range percents {
		greedy := products.where(func(p product) bool { return p.scratch() > capacity*percent/100 })
		if len(greedy) > 0 && s.Peak > capacity*9/10 && s.bytes < 3*capacity*s.graph.Target.Tiles {
			lower.at = greedy[0].at()
			lower.ways = append(lower.ways, ways(greedy.set(proportion, fmt.Sprint(float64(percent)/100)))...)
		}
	}
	if lower.at.File != "" {
		// For a graph that fits, the gentlest way that leaves a margin is enough.
		lower.stopWhen(func(best measurement) bool { return s.Fits && best.Fits && best.Peak <= capacity*9/10 })
		found = append(found, lower)
	}
	return found
}
