// Package onnx imports ONNX models: fr.onnx.load, and the Model that it returns.
//
// A model goes through these packages:
//
//	format     reads the file, without its weights
//	operators  turns each node into our own ops, for the shapes of one call
//	network    holds those ops, works out what is known while building, and finds layers and repeated modules
//	known      does the arithmetic for that
//	emit       adds the ops to the graph
//
// This package sorts the file's tensors into weights and constants (roles.go), loads them (weights.go), and checks a
// call's inputs (inputs.go). Start at Load and Model.Call.
package onnx
