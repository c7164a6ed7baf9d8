// Package core is the engine: one session's graph and device, the list of everything that users can call,
// and the descriptions that views are drawn from.
//
// The packages below it do the work. Start with engine.go, then package graph, then package ops.
package core
