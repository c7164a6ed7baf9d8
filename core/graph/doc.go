// Package graph is tensors, and the graph that they are added to.
//
// A Tensor is a view of variables on the device. A variable gets its layout from its first use (Tensor.UseAs).
// An op checks its operands, adds steps to the open body (Graph.Emit), and records its gradient on the result
// (Tensor.Derive). A failed check leaves through fault.Throw, and the whole Call is then taken back.
//
// This package has no ops. A feature keeps its own state in its own package, through State.
//
// Start with graph.go and tensor.go.
package graph
