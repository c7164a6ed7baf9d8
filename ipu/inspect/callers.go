package inspect

import (
	"strings"

	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/origin"
	"frepl/ipu/profile"
)

// A step in a stored function is made once, under the first call's scope and callers, and run by every call.
// This file shares its runs out among those calls.

// charge is some of a step's runs, and the scope and callers that they ran under.
type charge struct {
	scope   string
	callers []fault.Source // the innermost first
	runs    int
}

// callsOf lists the calls of the stored function that holds a step. It is empty for any other step.
func (o *Observer) callsOf(s *ipu.Step) []ipu.StoredCall {
	if o.calls == nil {
		o.calls = map[*ipu.Step][]ipu.StoredCall{}
		byFunction := map[*ipu.Function][]ipu.StoredCall{}
		var functions []*ipu.Function
		for _, call := range o.graph.StoredCalls {
			if byFunction[call.Function] == nil {
				functions = append(functions, call.Function)
			}
			byFunction[call.Function] = append(byFunction[call.Function], call)
		}
		for _, f := range functions {
			eachOwnStep(f.Body, func(step *ipu.Step) { o.calls[step] = append(o.calls[step], byFunction[f]...) })
		}
	}
	return o.calls[s]
}

// eachOwnStep leaves out the steps of the stored functions that p calls.
func eachOwnStep(p *ipu.Program, visit func(*ipu.Step)) {
	if p.Function != nil && p.Function.FirstCall != nil {
		return
	}
	if p.Step != nil {
		visit(p.Step)
	}
	for _, child := range p.Children {
		eachOwnStep(child, visit)
	}
}

// charges shares out the runs of a step that was made at the given place.
func (o *Observer) charges(s *ipu.Step, at origin.Origin) []charge {
	var charges []charge
	for _, call := range o.callsOf(s) {
		first := call.Function.FirstCall
		within := callersWithin(at.Callers, first.Callers)
		for _, outer := range o.charges(call.Witness, call.Origin) {
			outer.scope = origin.JoinNames(outer.scope, scopeWithin(at.Scope, first.Scope))
			outer.callers = append(append(within[:len(within):len(within)], call.Origin.Source), outer.callers...)
			charges = append(charges, outer)
		}
	}
	runs := o.device.Counts.Of(s).Runs
	if len(charges) == 0 {
		return []charge{{at.Scope, callersWithin(at.Callers, nil), runs}}
	}
	// Each call counts for as often as it ran, but the step may be in a loop or a branch of the function.
	calls := 0
	for _, c := range charges {
		calls += c.runs
	}
	for i := range charges {
		share := int(float64(runs)*float64(charges[i].runs)/float64(max(calls, 1)) + 0.5)
		calls -= charges[i].runs
		runs -= share
		charges[i].runs = share
	}
	return charges
}

// scopeWithin is what a scope has beyond an outer one. An imported model writes "layer.*" for the outer "layer.0".
func scopeWithin(scope, outer string) string {
	rest := scope
	for name := range strings.FieldsFuncSeq(outer, func(r rune) bool { return r == '/' }) {
		own, after, _ := strings.Cut(rest, "/")
		if own != name && !strings.HasSuffix(own, "*") {
			return scope
		}
		rest = after
	}
	return rest
}

func callersWithin(chain, outer *fault.Caller) []fault.Source {
	var callers []fault.Source
	for c := chain; c != nil && c != outer; c = c.Outer {
		callers = append(callers, c.At)
	}
	return callers
}

// Charges says under which scopes and callers a step has run, and how often.
func (o *Observer) Charges(s *ipu.Step) []profile.Charge {
	var charges []profile.Charge
	for _, c := range o.charges(s, s.Origin) {
		charge := profile.Charge{Scope: c.scope, Runs: c.runs}
		for _, at := range c.callers {
			if at.Node == "" { // for an imported module without lines, it would only repeat the scope
				charge.Callers = append(charge.Callers, o.sourceName(at))
			}
		}
		charges = append(charges, charge)
	}
	return charges
}
