// Package autodiff is the backward pass. It follows the tape that ops record with Tensor.Derive, and
// adds the steps that compute each gradient.
package autodiff
