package optim

import (
	"slices"

	"frepl/core/api"
	"frepl/core/autodiff"
	"frepl/core/graph"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
)

// Optimizer is a rule for updating variables, with the place where it keeps its state.
type Optimizer struct {
	rule        rule
	lr          Rate
	weightDecay float64
	remote      bool
	sharded     bool
	stateDType  dtype.Type // if it is not set, that of each variable
	lossScale   float64
	token       *graph.CallToken

	groups []*group // the state of each set of variables that it has updated
}

// Options is what every optimiser takes.
type Options struct {
	LR          Rate       `json:"lr" need:"yes"`
	WeightDecay *float64   `json:"weightDecay"`
	State       string     `json:"state"`
	Sharded     bool       `json:"sharded"`
	StateDType  dtype.Type `json:"stateDtype"`
	LossScale   *float64   `json:"lossScale"`
}

// MomentumOptions is the options of fr.optim.sgd.
type MomentumOptions struct {
	Options
	Momentum float64 `json:"momentum"`
}

// MomentsOptions is the options of fr.optim.adamW and fr.optim.lamb.
type MomentsOptions struct {
	Options
	Beta1   *float64 `json:"beta1"`
	Beta2   *float64 `json:"beta2"`
	Epsilon *float64 `json:"epsilon"`
}

type variableList struct {
	api.Union
	List  []*graph.Tensor
	Named api.Entries[*graph.Tensor]
}

const placementDoc = "`state` is \"chip\" or \"remote\". With `sharded`, each replica keeps and updates its share. " +
	"Neither changes a value."

// Classes lists this package's kinds of object that users can hold.
func Classes() []api.Class {
	return []api.Class{api.ClassOf[Optimizer]("Optimizer", "A rule for updating variables, and its state.")}
}

func optimizerDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.optim.sgd", Params: "options", Func: NewSGD,
			Doc: "PyTorch's SGD, with `momentum` and `weightDecay` 0 by default. " +
				"The momentum has its variable's dtype, unless `stateDtype` is given. " + placementDoc,
			Example: trainedExample + "fr.optim.sgd({lr: 0.1, momentum: 0.9}).step([w]); w",
		},
		{
			Name: "fr.optim.adamW", Params: "options", Func: NewAdamW,
			Doc: "PyTorch's AdamW: beta1 0.9, beta2 0.999, epsilon 1e-8 and weightDecay 0.01 by default. " +
				placementDoc,
			Example: trainedExample + `fr.optim.adamW({lr: 0.1, state: "remote"}).step([w]); w`,
		},
		{
			Name: "fr.optim.lamb", Params: "options", Func: NewLAMB,
			Doc:     "LAMB: AdamW with each variable's step scaled to the variable's own norm. It has adamW's options.",
			Example: trainedExample + "fr.optim.lamb({lr: 0.1}).step([w]); w",
		},
		{
			Name: "Optimizer.step", Params: "variables", Func: step,
			Doc: "One update of an array or object of variables, from their grad()s, " +
				"averaged over the replicas and divided " +
				"by `lossScale`. Those that do not require grad are left alone.",
			Example: trainedExample + "fr.optim.sgd({lr: 0.1}).step(fr.variables()); w",
		},
		{
			Name: "Optimizer.lossScale", Property: true, Func: (*Optimizer).LossScale,
			Doc: "What the gradients are expected to be multiplied by: call loss.backward(optimizer.lossScale). " +
				"A pipeline does that itself.",
			Example: "fr.optim.sgd({lr: 0.1, lossScale: 128}).lossScale",
		},
	}
}

// NewSGD is fr.optim.sgd.
func NewSGD(g *graph.Graph, o MomentumOptions) *Optimizer {
	optimizer := newOptimizer(g, o.Options, 0)
	optimizer.rule = momentum{share: fraction("momentum", &o.Momentum, 0), weightDecay: optimizer.weightDecay}
	optimizer.stateDType = o.StateDType
	return optimizer
}

// NewAdamW is fr.optim.adamW.
func NewAdamW(g *graph.Graph, o MomentsOptions) *Optimizer {
	optimizer := newOptimizer(g, o.Options, 0.01)
	optimizer.rule = momentsOf(o, optimizer)
	return optimizer
}

// NewLAMB is fr.optim.lamb.
func NewLAMB(g *graph.Graph, o MomentsOptions) *Optimizer {
	optimizer := newOptimizer(g, o.Options, 0.01)
	rule := momentsOf(o, optimizer)
	rule.trusts = true
	optimizer.rule = rule
	return optimizer
}

func momentsOf(o MomentsOptions, optimizer *Optimizer) moments {
	return moments{
		beta1: fraction("beta1", o.Beta1, 0.9), beta2: fraction("beta2", o.Beta2, 0.999),
		epsilon: notNegative("epsilon", o.Epsilon, 1e-8), weightDecay: optimizer.weightDecay,
		storesRoot: optimizer.stateDType != dtype.Float32,
	}
}

func newOptimizer(g *graph.Graph, o Options, weightDecay float64) *Optimizer {
	if o.State != "" && o.State != "chip" && o.State != "remote" {
		fault.New(`state is "chip" or "remote", not %q`, o.State).Throw()
	}
	if t := o.StateDType.Or(dtype.Float32); t != dtype.Float32 && t != dtype.Float16 {
		fault.New("stateDtype is float32 or float16, not %s", t).Throw()
	}
	if o.LR.Tensor == nil {
		notNegative("lr", o.LR.Number, 0)
	}
	optimizer := &Optimizer{
		lr: o.LR, weightDecay: notNegative("weightDecay", o.WeightDecay, weightDecay),
		remote: o.State == "remote", sharded: o.Sharded && g.Target.Replicas > 1,
		stateDType: o.StateDType.Or(dtype.Float32), lossScale: notNegative("lossScale", o.LossScale, 1),
		token: g.Token(),
	}
	if optimizer.lossScale == 0 {
		fault.New("lossScale must be more than 0").Throw()
	}
	return optimizer
}

func notNegative(name string, given *float64, standard float64) float64 {
	if given == nil {
		return standard
	}
	graph.RequireFinite(name, *given)
	if *given < 0 {
		fault.New("%s must be at least 0, not %v", name, *given).Throw()
	}
	return *given
}

func fraction(name string, given *float64, standard float64) float64 {
	if given == nil {
		return standard
	}
	if !(*given >= 0 && *given < 1) {
		fault.New("%s must be at least 0 and less than 1, not %v", name, *given).Throw()
	}
	return *given
}

// LossScale is what the optimiser divides gradients by.
func (o *Optimizer) LossScale() float64 { return o.lossScale }

// Storage is how an optimiser keeps its state.
type Storage struct {
	BytesPerWeight  int
	Remote, Sharded bool
}

// Storage describes the state.
func (o *Optimizer) Storage() Storage {
	return Storage{BytesPerWeight: len(o.rule.stateNames()) * o.stateDType.Size(), Remote: o.remote, Sharded: o.sharded}
}

func step(o *Optimizer, given variableList) {
	variables := slices.Clone(given.List)
	for _, entry := range given.Named {
		variables = append(variables, entry.Value)
	}
	for _, t := range variables {
		t.RequireVisible()
		if t.Body != nil {
			t.Blame(fault.New("keeps its state by variable, and this tensor is not one")).
				WithFix("pass the tensors that fr.variable returned").Throw()
		}
	}
	if len(variables) > 0 && !slices.ContainsFunc(variables, (*graph.Tensor).OnTape) {
		fault.New("none of the variables requires grad").Throw()
	}
	variables = slices.DeleteFunc(variables, func(t *graph.Tensor) bool { return !t.RequiresGrad })
	grads := make([]*graph.Tensor, len(variables))
	for i, t := range variables {
		grads[i] = autodiff.Grad(t)
	}
	o.Update(variables, grads)
}

// Update adds the steps that update some variables from their gradients on this replica.
func (o *Optimizer) Update(variables, grads []*graph.Tensor) {
	g := o.token.Require("optimizer")
	defer graph.Swap(&g.OffTape, true)()
	gradOf := map[*graph.Tensor]*graph.Tensor{}
	for i, t := range variables {
		if gradOf[t] != nil {
			fault.New("%s is in the list twice", t.Title()).Throw()
		}
		t.Use()
		gradOf[t] = grads[i]
	}
	for _, site := range o.groupOf(g, variables).sites {
		site.update(gradOf)
	}
}
