package repl

import (
	"frepl/core"
	"frepl/core/graph"
	"frepl/core/program"
	"frepl/ipu/profile"
	"frepl/jsbind"
	"frepl/repl/syntax"
	"frepl/viz/text"
)

// describe is the display of a tensor or a program, or nil for any other object.
func (w *workspace) describe(object any) text.Page {
	switch object := object.(type) {
	case *graph.Tensor:
		tensor, err := core.Describe(object)
		if err != nil {
			return message(err.Error())
		}
		return w.screen().Tensor(tensor)
	case *program.Program:
		tree, err := core.ProgramTree(object)
		if err != nil {
			return message(err.Error())
		}
		return w.screen().Program([]profile.Node{tree}, w.engine.Code)
	}
	return nil
}

// saysNothingNew reports whether a cell's value is only a by-product of its last call: the program that add returns for
// chaining, or the outputs of a run that has none.
func saysNothingNew(code string, value jsbind.Value) bool {
	if _, isProgram := value.Object().(*program.Program); isProgram {
		return syntax.LastMethodCalled(code) == "add"
	}
	return value.IsEmptyObject() && syntax.LastMethodCalled(code) == "run"
}
