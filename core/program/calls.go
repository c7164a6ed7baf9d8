package program

import (
	"errors"
	"fmt"

	"frepl/core/api"
	"frepl/core/graph"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu"
	"frepl/ipu/key"
	"frepl/ipu/views"
)

// HostFunction is the user's JavaScript, as the device calls it.
type HostFunction struct {
	name  string
	call  func(...host.Value) hostResults
	id    int
	token *graph.CallToken
}

type hostResults struct {
	api.Union
	Outputs []host.Data
	Other   *api.Opaque
}

type callee struct {
	api.Union
	Device *Function
	Host   *HostFunction
}

func callProgram(g *graph.Graph, f callee, inputs, outputs []*graph.Tensor) *Program {
	if f.Host != nil {
		return New(g, f.Host.program(inputs, outputs))
	}
	if len(inputs)+len(outputs) > 0 {
		fault.New("only a host function takes inputs and outputs; an ipu.function works on the tensors that it was " +
			"recorded with").Throw()
	}
	requireOpen(f.Device.home)
	return New(g, f.Device.token.Require("function").Call(f.Device.function))
}

func (f *HostFunction) program(inputs, outputs []*graph.Tensor) *ipu.Program {
	g := f.token.Require("host function")
	step := ipu.HostStep{Type: ipu.Call, Label: f.name, Peer: key.Of("function").Int(f.id)}
	for _, t := range inputs {
		t.Use()
		step.Reads = append(step.Reads, t.View)
	}
	for _, t := range outputs {
		t.Use()
		t.RequireWritable()
		step.Writes = append(step.Writes, t.View)
	}
	if first, second, _, _, overlap := views.Overlap(step.Writes); overlap {
		fault.New("outputs %d and %d share elements", first, second).Throw()
	}
	step.Run = func(d ipu.HostAccess) {
		for replica := range d.Active() {
			RunUserCode(func() {
				f.run(d, replica, step.Reads, step.Writes)
			}, func() string { return fmt.Sprintf("the host function %q failed%s", f.name, OnReplica(g, replica)) })
		}
	}
	return g.NoteAssignments(g.Host(step), graph.NewAssignment(outputs, inputs))
}

func (f *HostFunction) run(d ipu.HostAccess, replica int, inputs, outputs []views.View) {
	values := make([]host.Value, len(inputs))
	for i, view := range inputs {
		values[i].Array = host.FromWords(view.DType, view.Shape, d.Load(view, replica))
	}
	switch results := f.call(values...).Outputs; {
	case len(outputs) == 0:
	case results == nil:
		fault.New("it must return an array with an item for each output, and the call has %d", len(outputs)).
			WithFix("for one output, return [value]").Throw()
	case len(results) != len(outputs):
		fault.New("it returned an array of %d, but there must be an item for each output, and the call has %d",
			len(results), len(outputs)).
			WithFix("for one output, return [value]").Throw()
	default:
		storeOutputs(d, replica, outputs, results)
	}
}

// storeOutputs stores all the results or none.
func storeOutputs(d ipu.HostAccess, replica int, outputs []views.View, results []host.Data) {
	words := make([][]uint32, len(outputs))
	for i, view := range outputs {
		words[i] = graph.Spec{Shape: view.Shape, DType: view.DType}.Words(fmt.Sprintf("output %d", i), results[i])
	}
	for i, view := range outputs {
		d.Store(view, replica, words[i])
	}
}

// RunUserCode runs the user's code, and makes what it throws a device error that says who threw it.
func RunUserCode(run func(), who func() string) {
	thrown := fault.Catch(run)
	if thrown == nil {
		return
	}
	if !errors.Is(thrown, fault.ErrInterrupted) {
		thrown = &fault.Error{
			At: thrown.At, Message: who() + ": " + thrown.Headline(), Notes: thrown.Notes, Fix: thrown.Fix,
		}
	}
	thrown.Throw()
}
