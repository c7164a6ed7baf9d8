// Package store is what users can read from and write to files: arrays, text and checkpoints.
package store
