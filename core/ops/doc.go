// Package ops is the tensor operations. Each file has one family: its declarations, lowerings and gradients.
//
// Start with unary.go for the shortest ops, and matmul.go for the longest.
package ops
