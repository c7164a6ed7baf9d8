package jsbind

import (
	"slices"

	"github.com/dop251/goja"

	"frepl/internal/fault"
)

// deepestCallers bounds the frames that are looked at for each op.
const deepestCallers = 24

// callChains makes each chain of callers once.
type callChains struct {
	known  map[chainLink]*fault.Caller
	frames [deepestCallers]goja.StackFrame
}

type chainLink struct {
	frame goja.StackFrame
	outer *fault.Caller
}

// callers is the calls of the user's own functions that led to the running code. A function that a built-in or
// the engine calls back, such as a loop's body, reads as a part of the code around it, so that call is left out.
func (r *Runtime) callers() *fault.Caller {
	frames := r.vm.CaptureCallStack(deepestCallers, r.chains.frames[:0])
	var chain *fault.Caller
	for i, frame := range slices.Backward(frames) {
		if i == 0 || r.origins[frames[i-1].SrcName()] == nil {
			continue
		}
		next, known := r.chains.known[chainLink{frame, chain}]
		if !known {
			next = chain
			if at, isUsers := r.placeOf(&frame); isUsers {
				next = &fault.Caller{At: at, Outer: chain}
			}
			if r.chains.known == nil {
				r.chains.known = map[chainLink]*fault.Caller{}
			}
			r.chains.known[chainLink{frame, chain}] = next
		}
		chain = next
	}
	return chain
}
