package nn

import (
	"fmt"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
)

// RecurrentOptions are a recurrent layer's weights, first state and direction.
type RecurrentOptions struct {
	WeightIh *graph.Tensor `json:"weightIh" need:"yes"`
	WeightHh *graph.Tensor `json:"weightHh" need:"yes"`
	BiasIh   *graph.Tensor `json:"biasIh"`
	BiasHh   *graph.Tensor `json:"biasHh"`
	H0       *graph.Tensor `json:"h0"`
	Reverse  bool          `json:"reverse"`
}

// LSTMOptions add the first cell state.
type LSTMOptions struct {
	RecurrentOptions
	C0 *graph.Tensor `json:"c0"`
}

// GRUResult is the state after each step, and after the last.
type GRUResult struct {
	Output *graph.Tensor `json:"output"`
	H      *graph.Tensor `json:"h"`
}

// LSTMResult also has the last cell state.
type LSTMResult struct {
	Output *graph.Tensor `json:"output"`
	H      *graph.Tensor `json:"h"`
	C      *graph.Tensor `json:"c"`
}

func recurrentDecls() []api.Decl {
	return []api.Decl{
		{
			Name: "fr.nn.lstm", Params: "x, options", Func: LSTM,
			Doc: "One LSTM layer over x, which is [T, N, I], as a loop on the device. It gives the state after each " +
				"step as output, and the last states h and c. `weightIh` is [4H, I] and `weightHh` is [4H, H], with " +
				"PyTorch's order of gates: input, forget, cell, output. The biases are [4H], and `h0` and `c0` are " +
				"[N, H]; all are zeros by default. `reverse` starts from the last step, and keeps the output in x's order.",
			Example: "fr.nn.lstm(fr.ones([3, 1, 2]), {weightIh: fr.ones([4, 2]), weightHh: fr.ones([4, 1])}).output",
		},
		{
			Name: "fr.nn.gru", Params: "x, options", Func: GRU,
			Doc: "One GRU layer, as fr.nn.lstm but without c. The weights have 3H rows, with PyTorch's order of " +
				"gates: reset, update, new. The reset gate applies after the product with `weightHh`.",
			Example: "fr.nn.gru(fr.ones([3, 1, 2]), {weightIh: fr.ones([3, 2]), weightHh: fr.ones([3, 1])}).output",
		},
	}
}

// LSTM is one layer of long short-term memory.
func LSTM(x *graph.Tensor, o LSTMOptions) LSTMResult {
	results := newRecurrence(lstmCell(), x, o.RecurrentOptions, o.H0, o.C0).run()
	return LSTMResult{Output: results[0], H: results[1], C: results[2]}
}

// GRU is one layer of gated recurrent units.
func GRU(x *graph.Tensor, o RecurrentOptions) GRUResult {
	results := newRecurrence(gruCell(), x, o, o.H0).run()
	return GRUResult{Output: results[0], H: results[1]}
}

// newRecurrence checks the layer's operands. A first state that is nil is zeros.
func newRecurrence(c cell, x *graph.Tensor, o RecurrentOptions, firsts ...*graph.Tensor) *recurrence {
	x.RequireFloat()
	if x.Rank() != 3 || x.Len() == 0 {
		err := fault.New("%s must be [steps, batch, inputs], with at least one of each, but is %s",
			x.Label("x"), host.FormatShape(x.Shape()))
		if x.Rank() == 2 {
			err = err.WithFix("give one sequence a batch of one with expandDims(1)")
		}
		x.Blame(err).Throw()
	}
	w := o.WeightHh
	if w.Rank() != 2 || w.Len() == 0 || w.Shape()[0] != c.gates*w.Shape()[1] {
		err := fault.New("%s must be [%dH, H], for %d gates and a state of size H, but is %s",
			w.Label("weightHh"), c.gates, c.gates, host.FormatShape(w.Shape()))
		if w.Rank() == 2 && w.Len() > 0 && w.Shape()[1] == c.gates*w.Shape()[0] {
			err = err.WithFix("%s.transpose() would fit", w.Label("weightHh"))
		}
		w.Blame(err).Throw()
	}
	units, state := w.Shape()[0], []int{x.Shape()[1], w.Shape()[1]}
	sizes := fmt.Sprintf("there are %d gates, %s is %s, and the state has size %d",
		c.gates, x.Label("x"), host.FormatShape(x.Shape()), state[1])
	requireParameter(x, w, "weightHh", w.Shape(), sizes)
	requireParameter(x, o.WeightIh, "weightIh", []int{units, x.Shape()[2]}, sizes)
	requireParameter(x, o.BiasIh, "biasIh", []int{units}, sizes)
	requireParameter(x, o.BiasHh, "biasHh", []int{units}, sizes)
	for i, first := range firsts {
		requireParameter(x, first, []string{"h0", "c0"}[i], state, "it is [batch, H], with no dimension for layers")
	}
	return &recurrence{RecurrentOptions: o, cell: c, g: x.RequireVisible(), x: x, firsts: firsts, stateShape: state}
}
