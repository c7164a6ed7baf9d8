package advice

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"

	"frepl/ipu/dtype"
)

// An imported model's ops are not in the user's code. What can be edited is the options of fr.onnx.load, and an
// fr.planning around model.call.

// modelLoads lists the calls of fr.onnx.load.
func (s *survey) modelLoads() []*path {
	return slices.DeleteFunc(s.sites("onnx.load"), func(p *path) bool { return s.call(p.at()) == nil })
}

// modelCalls lists the calls of model.call.
func (s *survey) modelCalls() []*path {
	return slices.DeleteFunc(s.sites("call"), func(p *path) bool { return p.model == nil || s.call(p.at()) == nil })
}

// setPlanning gives a planning option to every call of a model.
func (s *survey) setPlanning(key, value string) (e edit) {
	var done []*node
	for _, p := range s.modelCalls() {
		at, wrapped := s.within(p, "planning")
		if wrapper := s.call(at); !wrapped {
			e = append(e, s.call(p.at()).surround(fmt.Sprintf("fr.planning({%s: %s}, () => ", key, value), ")")...)
		} else if wrapper != nil && len(wrapper.arguments()) == 2 && !slices.Contains(done, wrapper) {
			e, done = append(e, wrapper.arguments()[0].setKey(key, value)...), append(done, wrapper)
		}
	}
	return e
}

func (s *survey) importedOptions() (found []candidate) {
	loads, calls := s.modelLoads(), s.modelCalls()
	if len(loads) == 0 || len(calls) == 0 {
		return nil
	}
	if calls[0].model.DType() == dtype.Float16 {
		found = append(found, candidate{
			topic: "float16 partials", title: "Use float16 partials in the model's products", at: calls[0].at(),
			caveat: "sums are less exact", ways: ways(s.setPlanning("partials", `"float16"`)),
		})
	} else {
		var half edit
		for _, p := range loads {
			half = append(half, s.call(p.at()).setOption(1, "dtype", `"float16"`)...)
		}
		found = append(found, candidate{
			topic: "float16", title: "Keep the model's weights and activations in float16", at: loads[0].at(),
			caveat: "numbers are less exact, and small gradients may need loss scaling", ways: ways(half),
		})
	}
	room := candidate{
		topic: "more room for products", title: "Give the model's products more room, to run in fewer slices",
		at: calls[0].at(), ways: ways(s.setPlanning(proportion, "0.9")),
	}
	if s.Peak > s.capacity*9/10 {
		room.topic = "less room for products"
		room.title = "Give the model's products less room, so that they run in slices"
		room.ways = ways(s.setPlanning(proportion, "0.2"), s.setPlanning(proportion, "0.05"))
	}
	return append(found, room)
}

// smallerBatch halves the size that fr.onnx.load gives to the first dimension of a model's inputs, again and again.
func (s *survey) smallerBatch() []candidate {
	loads, calls := s.modelLoads(), s.modelCalls()
	if len(loads) != 1 || len(calls) == 0 || len(s.call(loads[0].at()).arguments()) != 2 {
		return nil
	}
	size := s.call(loads[0].at()).arguments()[1].property("dims").property(calls[0].model.BatchDim())
	if as[ast.NumberLiteral](size) == nil {
		return nil
	}
	c := candidate{
		topic: "a smaller batch", title: "Use a smaller batch", at: loads[0].at(),
		caveat: "the cycles are those of fewer samples",
	}
	batch, _ := strconv.Atoi(size.code())
	for smaller := batch / 2; smaller >= 1; smaller /= 2 {
		c.ways = append(c.ways, ways(size.replace(strconv.Itoa(smaller)))...)
	}
	return []candidate{c}
}
