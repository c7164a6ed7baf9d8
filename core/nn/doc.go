// Package nn is the layers and losses of neural networks.
//
// A layer takes the steps that poplibs gives it, so that its cycles and temporaries are like the chip's. Most
// build those steps off the tape, work in place on their own results, and record one gradient for the whole.
//
// Start with linear.go. attention.go and recurrent.go are the longest, and share the device loop of scan.go.
package nn
