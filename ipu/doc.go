// Package ipu is the program that runs on the simulated machine, as plain data.
//
// A Graph holds variables and Programs, whose leaves are Steps. A Step is one superstep: usually a ComputeSet,
// with the exchanges that bring its vertices their fields. Its Cost is measured from those same vertices, so
// nothing is estimated beside the program.
//
// Building never touches data, and running never changes the program. Package device runs it, package memory
// works out what it needs on each tile, and package inspect describes both. Each keeps its own state.
//
// The graph only grows, so undoing is truncating (see Mark).
//
// Start with step.go, computeset.go and program.go; then measure.go.
package ipu
