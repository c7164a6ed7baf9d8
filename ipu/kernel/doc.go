// Package kernel holds the host's compute kernels: element-wise functions, copies, reductions,
// matrix products, convolutions and pools over plain slices. It knows nothing of tiles.
//
// A result's bits depend only on the arguments: not on the instruction set, the thread count, the
// alignment, or an element's place in a slice. So a kernel run on a whole tensor agrees with the
// same kernel run on each piece of it. Only the sign and payload of a NaN are left open.
//
// Element-wise kernels compute len(dst) elements, and dst may be the very same slice as an input.
// A slice that is too short for the work asked of it causes a panic, as indexing it would.
//
// The AVX2, AVX-512 and NEON code is written by the program in gen. Each routine has a twin in plain
// Go, which other processors and the purego build tag use.
package kernel
