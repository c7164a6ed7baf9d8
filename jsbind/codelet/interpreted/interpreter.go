// Package interpreted runs any codelet in goja, with the checks and the counts of compiled code.
//
// It runs a copy of each of the user's functions, made from its text (copies.go), in which every index, assignment and
// call goes through a hook (guards.go, hooks.go, methods.go). Whatever the copies can reach from outside the vertex
// is listed first (outside.go), so that a change to it is stopped before it happens.
//
// A function that cannot be copied, such as a bound one, runs as it is. Then only the fields are checked, afterwards.
package interpreted

import (
	"bytes"
	"slices"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
)

// Interpreter runs one codelet, for one list of dtypes.
type Interpreter struct {
	realm         *realm.Realm
	definition    *realm.Definition
	integerFields []string
	hooks         []goja.Value
	factories     map[factoryKey]goja.Callable
	priced        map[*goja.Object]goja.Value // built-ins that charge for themselves

	// These last for one run.
	outside map[*goja.Object]string // with the name that leads to it
	copies  map[*goja.Object]*goja.Object

	*vertex
}

// vertex is the state of the one that is running.
type vertex struct {
	spent   cost.Price
	unseen  bool // it has called code without hooks
	fields  *goja.Object
	buffers []realm.Buffer
	fieldOf map[*goja.Object]int // by ArrayBuffer
	views   map[*goja.Object]view
}

// New does no work yet.
func New(r *realm.Realm, definition *realm.Definition, fields []api.Field) *Interpreter {
	return &Interpreter{
		realm: r, definition: definition, integerFields: definition.IntegerFields(fields),
		factories: map[factoryKey]goja.Callable{}, priced: map[*goja.Object]goja.Value{},
		outside: map[*goja.Object]string{}, copies: map[*goja.Object]*goja.Object{},
	}
}

// EndRun forgets the values from outside, which may change before the next run.
func (in *Interpreter) EndRun() {
	clear(in.outside)
	clear(in.copies)
	in.vertex = nil
}

// Run runs a vertex. A broken rule is thrown as a fault, which the codelet cannot catch.
func (in *Interpreter) Run(v *api.Vertex, params goja.Value, batch *api.Batch) {
	if in.hooks == nil {
		in.hooks = in.newHooks()
	}
	in.start(v)
	var before [][]byte
	for _, b := range in.buffers {
		before = append(before, slices.Clone(b.Data))
	}
	in.noteOutside(in.definition.Literal, "this")
	in.noteOutside(params, "params")
	in.noteOutside(in.definition.Compute, "compute")
	compute, _ := goja.AssertFunction(in.callee(in.definition.Compute))
	v.Result = api.VertexResult{}
	for worker := range v.Workers {
		in.spent = cost.Price{}
		result, err := compute(in.definition.Literal, in.fields, params, in.describe(v, worker, batch.Replica))
		must(err)
		v.Result.Cycles = max(v.Result.Cycles, in.spent.Cycles)
		v.Result.Flops = v.Result.Flops + in.spent.Flops
		v.Result.ReturnedFalse = v.Result.ReturnedFalse || result.StrictEquals(in.realm.VM.ToValue(false))
	}
	v.Result.Unseen = in.unseen
	in.findUnseenWrites(v, before)
	if wrong := in.definition.Store(v, in.buffers, batch.Checked); wrong != nil {
		wrong.Throw()
	}
}

func (in *Interpreter) start(v *api.Vertex) {
	vm := in.realm.VM
	in.vertex = &vertex{fields: vm.NewObject(), fieldOf: map[*goja.Object]int{}, views: map[*goja.Object]view{}}
	for i, field := range v.Fields {
		b := realm.Buffer{Data: host.NewArray(field.DType, []int{realm.Length(field)}).Bytes}
		if in.definition.Fields[i].Value == api.Output {
			b.Written = make([]byte, len(b.Data))
		}
		array := in.realm.TypedArray(&host.Array{DType: field.DType, Bytes: b.Data})
		in.buffers, in.fieldOf[array.Get("buffer").(*goja.Object)] = append(in.buffers, b), i
		must(in.fields.Set(in.definition.Fields[i].Key, array))
	}
	in.definition.Load(v, in.buffers)
}

// describe makes the third argument of compute.
func (in *Interpreter) describe(v *api.Vertex, worker, replica int) goja.Value {
	vm, running := in.realm.VM, in.vertex
	shapes := vm.NewObject()
	for i, field := range v.Fields {
		sizes := make([]any, len(field.Shape))
		for d, size := range field.Shape {
			sizes[d] = size
		}
		must(shapes.Set(in.definition.Fields[i].Key, vm.NewArray(sizes...)))
	}
	random := func(goja.FunctionCall) goja.Value {
		if in.vertex != running {
			fault.New("random works only while its vertex runs").Throw()
		}
		in.spent.Cycles += cost.Random
		return vm.ToValue(v.Memory.Random(worker))
	}
	described := vm.NewObject()
	must(described.Set("tile", v.Tile))
	must(described.Set("replica", replica))
	must(described.Set("random", random))
	must(described.Set("shapes", shapes))
	must(described.Set("worker", worker))
	must(described.Set("workers", v.Workers))
	return described
}

// findUnseenWrites looks for what code without hooks has done to the fields. It may have written zeros.
func (in *Interpreter) findUnseenWrites(v *api.Vertex, before [][]byte) {
	for i, b := range in.buffers {
		field, size := in.definition.Fields[i], host.ItemSize(v.Fields[i].DType)
		if field.Value == api.Input && !bytes.Equal(b.Data, before[i]) {
			writesInput(field.Key).Throw()
		}
		for at := 0; at < len(b.Written); at += size {
			if in.unseen || !bytes.Equal(b.Data[at:at+size], before[i][at:at+size]) {
				mark(b.Written[at : at+size])
			}
		}
	}
}

func mark(written []byte) {
	for i := range written {
		written[i] = 1
	}
}
