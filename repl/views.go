package repl

import (
	"cmp"
	"strings"

	"frepl/core"
	"frepl/core/graph"
	"frepl/core/program"
	"frepl/core/sparse"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

func viewCommands() []command {
	return []command{
		{
			name: ":explore", params: "[EXPR]", doc: "the chip, tensors and program on the full screen; ? lists keys",
			promptOnly: true, run: explore,
		},
		{name: ":tiles", params: "[EXPR]", doc: "the tiles that a tensor lies on, or all; @A-B picks tiles", whole: true, view: showTiles},
		{name: ":mem", params: "[TILE]", doc: "the bytes of all tiles or of A-B, or what one tile holds", whole: true, view: showMemory},
		{name: ":prog", params: "[EXPR]", doc: "the program's steps, with their cycles and source lines", view: showProgram},
		{name: ":vars", doc: "the tensors that have a name", view: showVariables},
		{name: ":target", doc: "the simulated machine", whole: true, view: showTarget},
	}
}

func showTiles(c *call) (text.Page, error) {
	screen, err := c.takeRange()
	if err != nil {
		return nil, err
	}
	if !c.hasOperand() {
		return screen.Tiles(c.engine.Profile()), nil
	}
	t, err := c.tensor()
	if err != nil {
		return nil, err
	}
	described, err := core.Describe(t)
	if err != nil {
		return nil, err
	}
	if layer, isSparse := sparse.Describe(t); isSparse {
		return screen.SparseTiles(c.engine.Target(), cmp.Or(c.arg, described.Name), layer), nil
	}
	return screen.TensorTiles(c.engine.Target(), cmp.Or(c.arg, described.Name), described), nil
}

func showMemory(c *call) (text.Page, error) {
	if c.arg == "" {
		return c.screen().Memory(c.engine.Profile()), nil
	}
	if strings.Index(c.arg, "-") > 0 {
		screen, err := c.screenWithin(strings.TrimPrefix(c.arg, "@"))
		if err != nil {
			return nil, err
		}
		return screen.Memory(c.engine.Profile()), nil
	}
	index, err := c.tile()
	if err != nil {
		return nil, err
	}
	tile, err := c.engine.Tile(index)
	if err != nil {
		return nil, err
	}
	return c.screen().TileMemory(c.engine.Profile(), tile), nil
}

func showProgram(c *call) (text.Page, error) {
	if !c.hasOperand() {
		return c.withGuesses(c.withOverlap(c.screen().Program(c.engine.Programs(), c.engine.Code))), nil
	}
	operand, err := c.operand()
	if err != nil {
		return nil, err
	}
	var tree profile.Node
	if p, ok := operand.(*program.Program); ok {
		tree, err = core.ProgramTree(p)
	} else if t := core.TensorOf(operand); t != nil {
		tree, err = core.TensorTree(t)
	} else {
		err = fault.New("%s is not a tensor or a program", c.label())
	}
	if err != nil {
		return nil, err
	}
	return c.screen().Program([]profile.Node{tree}, c.engine.Code), nil
}

// showVariables lists the tensors with a top-level name, then the variables that have none.
func showVariables(c *call) (text.Page, error) {
	var tensors []viz.Named
	listed := map[*graph.Tensor]bool{}
	list := func(name string, t *graph.Tensor) {
		if described, err := core.Describe(t); err == nil { // not one from before fr.reset
			tensors, listed[t] = append(tensors, viz.Named{Name: name, Tensor: described}), true
		}
	}
	for _, named := range c.namedTensors() {
		list(named.Name, named.Tensor)
	}
	for _, variable := range c.engine.Profile().Variables {
		if t := c.engine.Variable(variable.Name); t != nil && !listed[t] {
			list(variable.Name, t)
		}
	}
	return c.screen().Variables(tensors), nil
}

func showTarget(c *call) (text.Page, error) { return c.screen().Target(c.engine.Target()), nil }
