// Package fidelity holds only tests. They build each workload that has a published figure, compare the model with
// that figure, and keep docs/fidelity.md, docs/fidelity-tables.md and the README's figures current.
//
// To add a figure, call compare from testdata/point.js in a file named testdata/*_points.js.
package fidelity
