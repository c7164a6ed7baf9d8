package advice

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

const adamCaveat = "it is then PyTorch's Adam, which adds epsilon a little differently"

// optimizers lists the calls of fr.optim's functions whose options can be edited.
func (s *survey) optimizers() (calls []*node) {
	for _, op := range []string{"optim.sgd", "optim.adamW", "optim.lamb"} {
		for _, p := range s.sites(op) {
			if call := s.call(p.at()); len(call.arguments()) == 1 {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// hasOption reports whether the text of an object gives a key this value.
func (n *node) hasOption(key, value string) bool {
	given := n.property(key)
	return given != nil && strings.Trim(given.code(), `"'`) == strings.Trim(value, `"`)
}

// setInOptimizers gives an option to each optimiser that does not have it yet.
func (s *survey) setInOptimizers(c candidate, key, value string, wanted func(options *node) bool) []candidate {
	var e edit
	for _, call := range s.optimizers() {
		if options := call.arguments()[0]; !options.hasOption(key, value) && wanted(options) {
			e, c.at = append(e, options.setKey(key, value)...), call.place()
		}
	}
	if c.ways = ways(e); c.ways == nil {
		return nil
	}
	return []candidate{c}
}

func anyOptions(*node) bool { return true }

// stateOptions finds the places for an optimiser's state that cost nothing, or save time.
func (s *survey) stateOptions() (found []candidate) {
	if s.graph.Target.Replicas > 1 {
		c := candidate{topic: "sharding the optimiser", title: "Let each replica keep only its share of the optimiser's state"}
		found = s.setInOptimizers(c, "sharded", "true", anyOptions)
	}
	if s.Fits {
		c := candidate{topic: "the optimiser's state on the chip", title: "Keep the optimiser's state on the chip"}
		isRemote := func(options *node) bool { return options.hasOption("state", `"remote"`) }
		found = append(found, s.setInOptimizers(c, "state", `"chip"`, isRemote)...)
	}
	return found
}

// remoteState moves the optimiser's state off the chip. fr.nn.adamUpdate cannot, so it becomes fr.optim.adamW.
func (s *survey) remoteState() []candidate {
	c := candidate{topic: "the optimiser's state off the chip", title: "Keep the optimiser's state in remote buffers"}
	if found := s.setInOptimizers(c, "state", `"remote"`, anyOptions); found != nil {
		return found
	}
	updates := s.sites("nn.adamUpdate")
	if len(updates) == 0 {
		return nil
	}
	c.at, c.caveat = updates[0].at(), adamCaveat
	c.obstacle = `update with fr.optim.adamW({lr, state: "remote"}).step(variables); ` + notMechanical
	// Each call would make a new optimiser, and lose the state of the one before.
	if call := s.call(c.at); len(updates) == 1 && s.timesCalled(updates[0]) == 1 && s.adamW(call, true) != "" {
		c.ways = ways(call.replace(s.adamW(call, true) + ".step(" + call.arguments()[0].code() + ")"))
	}
	return []candidate{c}
}

// timesCalled counts the calls at a path's place, by whatever way they came there.
func (s *survey) timesCalled(p *path) (calls int) {
	for _, other := range s.paths {
		if other.at() == p.at() {
			calls += other.calls()
		}
	}
	return calls
}

// adamW is code for the optimiser that does what a call of fr.nn.adamUpdate does, or empty.
// Unlike that call, it would average over the replicas.
func (s *survey) adamW(update *node, remote bool) string {
	args := update.arguments()
	if len(args) != 2 || as[ast.ObjectLiteral](args[1]) == nil || s.graph.Target.Replicas > 1 {
		return ""
	}
	var entries []string
	for _, names := range [][2]string{{"lr", "lr"}, {"betaM", "beta1"}, {"betaV", "beta2"}, {"epsilon", "epsilon"}} {
		if value := args[1].property(names[0]); as[ast.PropertyShort](value) != nil {
			entries = append(entries, names[1]+": "+names[0])
		} else if value != nil {
			entries = append(entries, names[1]+": "+value.code())
		}
	}
	if len(entries) != len(args[1].children) || slices.ContainsFunc(entries, spansLines) {
		return ""
	}
	entries = append(entries, "weightDecay: 0")
	if remote {
		entries = append(entries, `state: "remote"`)
	}
	return "fr.optim.adamW({" + strings.Join(entries, ", ") + "})"
}

// spansLines is for code that moves, which must not take lines with it.
func spansLines(code string) bool { return strings.Contains(code, "\n") }
