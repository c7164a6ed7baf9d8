package repl

import (
	"cmp"
	"slices"
	"strings"

	"frepl/core"
	"frepl/core/program"
	"frepl/internal/fault"
	"frepl/ipu/profile"
	"frepl/viz"
	"frepl/viz/text"
)

func explainCommands() []command {
	return []command{
		{name: ":why", params: "[TILE]", doc: "the lines to blame for the fullest tile's peak, or another's",
			whole: true, view: showWhy},
		{name: ":live", params: "[TILE]", doc: "a tile's memory step by step, and what is live at its peak",
			whole: true, view: showLive},
		{name: ":map", params: "[TILE]", doc: "a tile's addresses step by step, with regions, banks and gaps",
			whole: true, view: showAddresses},
		{name: ":ops", params: "[WORD…]", doc: "cycles, FLOPs, balance and memory by op; takes by= and sort=",
			view: showOps},
		{name: ":cycles", params: "[WORD…]", doc: "what tiles do over time, and where they wait; tiles=A-B",
			whole: true, view: showCycles},
		{name: ":exchange", params: "[WORD…]", doc: "who sends how much to whom, and the layouts that make them",
			whole: true, view: showExchange},
		{name: ":plan", params: "[EXPR]", doc: "how a planned op is split, and runners-up", whole: true,
			view: showPlan},
		{name: ":graph", params: "[EXPR]", doc: "the dataflow of a tensor, a program or everything", whole: true,
			view: showGraph},
		{name: ":origin", params: "EXPR[i, j]", doc: "one element's way: its tiles, vertices and exchanges",
			view: showOrigin},
		{name: ":drift", params: "[EXPR]", doc: "the first op where float16 or FP8 leaves a float32 run", whole: true,
			view: showDrift},
		{name: ":plot", params: "EXPR [KIND]", doc: "a tensor or an array as a line, a histogram or a heat map",
			whole: true, view: showPlot},
	}
}

// tileOrFullest is the tile given, or else the one that is furthest over, or else the one with the highest peak.
func (c *call) tileOrFullest() (int, error) {
	if c.arg != "" {
		return c.tile()
	}
	memory, capacity := c.engine.Memory(), c.engine.Target().BytesPerTile
	demand := memory.Peak
	if slices.Max(demand) <= capacity {
		demand = memory.Demand(capacity)
	}
	return slices.Index(demand, slices.Max(demand)), nil
}

// liveness is that of the tile given, or else of the fullest.
func (c *call) liveness() (live profile.Liveness, err error) {
	tile, err := c.tileOrFullest()
	if err != nil {
		return live, err
	}
	return c.engine.Liveness(tile, c.namedTensors())
}

func showWhy(c *call) (text.Page, error) {
	live, err := c.liveness()
	if err != nil {
		return nil, err
	}
	p, obstacle := c.engine.Profile(), ""
	if p.Memory.Allocated[live.Tile] > p.Target.BytesPerTile {
		addresses, err := c.engine.TileMap(live.Tile, c.namedTensors())
		if err != nil {
			return nil, err
		}
		obstacle = viz.Obstacle(addresses, p.Memory.Peak[live.Tile])
	}
	return c.screen().Why(p, live, obstacle, c.engine.Code), nil
}

func showAddresses(c *call) (text.Page, error) {
	tile, err := c.tileOrFullest()
	if err != nil {
		return nil, err
	}
	addresses, err := c.engine.TileMap(tile, c.namedTensors())
	if err != nil {
		return nil, err
	}
	return c.screen().Addresses(c.engine.Profile(), addresses), nil
}

func showLive(c *call) (text.Page, error) {
	live, err := c.liveness()
	if err != nil {
		return nil, err
	}
	return c.screen().Live(c.engine.Profile(), live), nil
}

func showOps(c *call) (text.Page, error) {
	var q viz.OpsQuery
	for _, word := range strings.Fields(c.arg) {
		var err error
		switch key, value, isSetting := strings.Cut(strings.TrimPrefix(word, "--"), "="); {
		case key == "all":
			q.All = true
		case !isSetting:
			q.Words = append(q.Words, word)
		case key == "by":
			q.By, err = value, oneOf("by", value, viz.OpsGroupings)
		case key == "sort":
			q.Sort, err = value, oneOf("sort", value, viz.OpsOrders)
		default:
			err = oneOf("a setting", key, []string{"by", "sort"})
		}
		if err != nil {
			return nil, err
		}
	}
	if q.By == "" && q.Sort == "" && c.engine.HasModel() {
		q.By = "module"
	}
	return c.withGuesses(c.withOverlap(c.screen().Ops(c.engine.Target(), c.engine.Schedule(nil), q, c.engine.Code))), nil
}

func showCycles(c *call) (page text.Page, err error) {
	screen := c.screen()
	var words []string
	for _, word := range strings.Fields(c.arg) {
		tiles, isRange := strings.CutPrefix(strings.TrimPrefix(word, "--"), "tiles=")
		if !isRange {
			words = append(words, word)
		} else if screen, err = c.screenWithin(tiles); err != nil {
			return nil, err
		}
	}
	return c.withGuesses(screen.Cycles(c.engine.Target(), c.engine.Schedule(nil), words)), nil
}

// withGuesses adds to a view of cycles where the codelets' figures come from, and where --no-run had to guess.
func (c *call) withGuesses(view text.Page) text.Page {
	return slices.Concat(view, c.screen().Codelets(c.engine.Codelets()), c.screen().Uncounted(c.engine.Guesses()))
}

// withOverlap adds to a view that sums up steps how long they really took.
func (c *call) withOverlap(view text.Page) text.Page {
	return slices.Concat(view, c.screen().Overlap(c.engine.Summary(), c.engine.Target()))
}

func showExchange(c *call) (text.Page, error) {
	return c.screen().Exchange(c.engine.Target(), c.engine.Schedule(c.namedTensors()), strings.Fields(c.arg)), nil
}

// picksSteps reports whether EXPR is left out, or is no tensor's or program's name but the whole name of some steps.
// That is the way to what was made inside a function, and has no top-level name.
func (c *call) picksSteps() bool {
	if value, named := c.js.Lookup(c.arg); c.subject != nil || named && value.Object() != nil ||
		c.engine.Variable(c.arg) != nil {
		return false
	}
	return c.arg == "" || slices.ContainsFunc(c.engine.Schedule(nil).Steps,
		func(s profile.Superstep) bool { return s.IsNamed(strings.Fields(c.arg)) })
}

func (c *call) picks(place profile.Place) bool { return place.Matches(strings.Fields(c.arg)) }

func showPlan(c *call) (text.Page, error) {
	const planned = "matMul, convolutions, pools, gather and sparse layers have plans"
	var plan profile.Plan
	var found bool
	if c.picksSteps() {
		if plan, found = c.engine.CostliestPlan(c.picks, c.namedTensors()); !found && c.arg == "" {
			return c.say("Nothing has been planned yet: " + planned + "."), nil
		}
	} else {
		operand, err := c.operand()
		if err != nil {
			return nil, err
		}
		t := core.TensorOf(operand)
		if t == nil {
			return nil, fault.New("%s is not a tensor or sparse weights", c.label())
		}
		if plan, found, err = core.TensorPlan(t, c.namedTensors()); err != nil {
			return nil, err
		}
	}
	if !found {
		return nil, fault.New("no planned op leads to %s",
			c.label()).WithNote(planned).WithFix(":prog shows the steps of any op")
	}
	return c.screen().Plan(c.engine.Target(), plan, c.engine.Code), nil
}

func showGraph(c *call) (text.Page, error) {
	if c.picksSteps() {
		return c.screen().Dataflow(cmp.Or(c.arg, "the graph"), c.engine.Dataflow(c.picks, c.namedTensors())), nil
	}
	operand, err := c.operand()
	if err != nil {
		return nil, err
	}
	var ops []profile.Operation
	if p, ok := operand.(*program.Program); ok {
		ops, err = core.ProgramDataflow(p, c.namedTensors())
	} else if t := core.TensorOf(operand); t != nil {
		ops, err = core.TensorDataflow(t, c.namedTensors())
	} else {
		err = fault.New("%s is not a tensor or a program", c.label())
	}
	if err != nil {
		return nil, err
	}
	return c.screen().Dataflow(c.label(), ops), nil
}
