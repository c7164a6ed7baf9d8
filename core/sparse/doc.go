// Package sparse is sparse weights, and the lowering of their products and gradients.
// Package buckets has the data's format, and the code that the tiles run.
//
// Start with weights.go and matmul.go.
package sparse
