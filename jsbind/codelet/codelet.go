// Package codelet runs the vertices that users write in JavaScript.
//
// Each vertex is tried as compiled code (package native), on all cores. One that meets something outside the compiled
// subset starts again in goja (package interpreted). Both have the same checks, and count the same cycles (package
// cost), so which of them ran a vertex changes nothing but the host's time.
package codelet

import (
	"fmt"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/interpreted"
	"frepl/jsbind/codelet/native"
	"frepl/jsbind/codelet/realm"
)

// Code is a codelet's compute function, with what has been made of it so far.
type Code struct {
	realm      *realm.Realm
	definition realm.Definition
	noParams   goja.Value
	engines    map[string]*engines // by dtypes
}

// engines is the two ways to run a codelet on fields of given dtypes.
type engines struct {
	*Code
	compiler    *native.Compiler
	interpreter *interpreted.Interpreter
}

// New does no work until a vertex runs.
func New(r *realm.Realm, definition realm.Definition) *Code {
	return &Code{realm: r, definition: definition, noParams: r.VM.NewObject(), engines: map[string]*engines{}}
}

func enginesOf(v *api.Vertex) *engines {
	c := v.Codelet.Code.(*Code)
	var dtypes []byte
	for _, field := range v.Fields {
		dtypes = fmt.Appendf(dtypes, "%d ", field.DType)
	}
	if c.engines[string(dtypes)] == nil {
		c.engines[string(dtypes)] = &engines{
			Code:        c,
			compiler:    native.NewCompiler(c.realm, &c.definition, v.Fields),
			interpreter: interpreted.New(c.realm, &c.definition, v.Fields),
		}
	}
	return c.engines[string(dtypes)]
}

func (c *Code) paramsOf(v *api.Vertex) goja.Value {
	if given, ok := v.Params.Value.(goja.Value); ok {
		return given
	}
	return c.noParams
}

// place is where compute starts.
func (c *Code) place() fault.Source {
	function := c.realm.Closures.Open(c.definition.Compute)
	if function == nil || function.File == nil {
		return fault.Source{}
	}
	return c.realm.Place(function.File, function.Start())
}
