// Package program is programs as values: loops and branches, Poplar's program types, and running them.
// Streams and remote buffers, through which a program exchanges data with the host, are here too.
//
// Start with programs.go and run.go.
package program
