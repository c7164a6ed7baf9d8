// Package lower has the parts from which ops build their steps: element-wise compute sets, copies,
// and the keys and records of plans.
//
// Start with elementwise.go.
package lower
