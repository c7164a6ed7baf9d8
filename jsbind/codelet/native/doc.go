// Package native compiles the numeric subset of JavaScript to WebAssembly, which wazero turns into machine code.
//
// A codelet becomes one function, with every call inlined. The builder walks the tree and keeps a value for each
// expression: numbers and arrays live in WebAssembly's locals, while functions, objects and strings exist only as it
// compiles. Values from outside the vertex are read again for each run (outside.go).
//
// The code does only what it can do exactly as JavaScript would, and leaves through an exit for the rest. A vertex
// changes nothing until it has finished, so it can always start again:
//
//   - a statement that is outside the subset becomes an exit to the interpreter, which also reports most mistakes;
//   - numbers are assumed to stay small integers where they start as such. An exit for a wrong guess leaves a hint, and
//     the codelet is compiled again.
//
// Start with compiler.go, then builder.go. library.js has the methods of arrays, and machine.go runs the result.
package native
