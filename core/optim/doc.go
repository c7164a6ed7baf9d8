// Package optim is the optimisers, which update variables in place from their gradients.
package optim
