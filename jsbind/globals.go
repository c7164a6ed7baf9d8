package jsbind

import (
	"slices"

	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/rewrite"
)

// globals keeps the top-level names, as properties of the global object, so that a later cell can
// declare one again and a failed cell can be taken back.
//
// Reads and writes are goja's own, at full speed. To take writes back, a name's value is logged before
// any code that may assign to it can run: the rewrite tells which names those are.
type globals struct {
	declared      map[string]declaredAs
	imported      map[string]native
	builtIn       map[string]bool
	assigned      map[string]bool // by any code so far
	assignedLater map[string]bool // by a function, so during any cell
	journal       *change         // the end of the log, still blank
}

type declaredAs uint8

const (
	undeclared declaredAs = iota
	asVariable
	asConstant
)

// A binding is the state of one name. Its value is nil if there is no such name.
type binding struct {
	name   string
	value  goja.Value
	as     declaredAs
	export native // reads the export that an imported name follows
}

// A change holds what was there before it. The log links forwards, so old values live only as long
// as a Snapshot from before them does.
type change struct {
	old    []binding
	module string // that was first loaded
	next   *change
}

const lastValue = "_"

func (r *Runtime) startGlobals() {
	r.globals = globals{
		declared: map[string]declaredAs{}, imported: map[string]native{}, builtIn: map[string]bool{lastValue: true},
		assigned: map[string]bool{}, assignedLater: map[string]bool{}, journal: &change{},
	}
	for _, name := range r.vm.GlobalObject().GetOwnPropertyNames() {
		r.builtIn[name] = true
	}
}

func (r *Runtime) isDeclared(name string) bool { return r.declared[name] != undeclared }

func (r *Runtime) binding(name string) binding {
	return binding{name, r.vm.GlobalObject().Get(name), r.declared[name], r.imported[name]}
}

func (g *globals) log(c change) {
	c.next = &change{}
	*g.journal, g.journal = c, c.next
}

// bind logs a name's state, and changes it.
func (r *Runtime) bind(b binding) {
	r.log(change{old: []binding{r.binding(b.name)}})
	r.store(b)
}

func (r *Runtime) store(b binding) {
	global := r.vm.GlobalObject()
	enumerable := goja.ToFlag(b.as != undeclared || !r.builtIn[b.name])
	var err error
	switch {
	case b.value == nil:
		err = global.Delete(b.name)
	case b.export != nil || b.as == asConstant && r.assigned[b.name]:
		// Outside strict mode a read-only property ignores a write, so this takes a setter.
		get := func(goja.FunctionCall) goja.Value { return b.value }
		if b.export != nil {
			get = b.export
		}
		set := func(goja.FunctionCall) goja.Value {
			panic(r.vm.NewTypeError("Assignment to constant variable '%s'", b.name))
		}
		err = global.DefineAccessorProperty(b.name, r.vm.ToValue(get), r.vm.ToValue(set), goja.FLAG_TRUE, enumerable)
	default:
		err = global.DefineDataProperty(b.name, b.value, goja.ToFlag(b.as != asConstant), goja.FLAG_TRUE, enumerable)
	}
	if err != nil {
		r.throw(fault.New("%s cannot be declared again", b.name))
	}
	if r.imported[b.name] = b.export; b.export == nil {
		delete(r.imported, b.name)
	}
	if r.declared[b.name] = b.as; b.as == undeclared {
		delete(r.declared, b.name)
	}
}

// prepareGlobals comes before a unit runs.
func (r *Runtime) prepareGlobals(unit *rewrite.Unit) {
	var old []binding
	for _, name := range slices.Compact(slices.Sorted(slices.Values(unit.Assigned))) {
		b, known := r.binding(name), r.assigned[name]
		old, r.assigned[name] = append(old, b), true
		if b.as == asConstant && !known {
			r.store(b)
		}
	}
	r.log(change{old: old})
	for _, name := range unit.AssignedLater {
		r.assignedLater[name] = true
	}
	for _, name := range unit.Vars {
		value := r.binding(name).value
		if value == nil {
			value = goja.Undefined()
		}
		r.bind(binding{name: name, value: value, as: asVariable})
	}
}

// declarer is the helper for the rewrite's Let or Const.
func (r *Runtime) declarer(as declaredAs) native {
	return func(call goja.FunctionCall) goja.Value {
		value := call.Arguments[0]
		for _, name := range call.Arguments[1:] {
			r.bind(binding{name: name.String(), value: value, as: as})
		}
		if pause := r.options.Pause; pause != nil {
			if stop := pause(); stop != nil {
				r.throw(stop)
			}
		}
		return value
	}
}

// Snapshot is the top-level names, their values, the loaded modules and Math.random at one moment.
// It keeps alive every value that is replaced after it, so drop it when it is no longer needed.
type Snapshot struct {
	since  *change
	random randomState
}

// Snapshot marks the present. It takes time only for the names that functions assign to.
func (r *Runtime) Snapshot() Snapshot {
	snapshot := Snapshot{r.journal, r.random}
	old := make([]binding, 0, len(r.assignedLater))
	_ = r.attempt(func() { // a user's getter on globalThis may throw
		for name := range r.assignedLater {
			old = append(old, r.binding(name))
		}
	})
	r.log(change{old: old})
	return snapshot
}

// Restore goes back to a Snapshot. What was written into objects stays.
func (r *Runtime) Restore(snapshot Snapshot) {
	r.random = snapshot.random
	seen := map[string]bool{}
	for c, end := snapshot.since, r.journal; c != nil && c != end; c = c.next {
		delete(r.modules, c.module)
		for _, old := range c.old {
			if !seen[old.name] {
				seen[old.name] = true
				_ = r.attempt(func() { r.bind(old) }) // fails only for a name that cannot change, such as NaN
			}
		}
	}
}

// SetLast sets _, unless the user has declared that name.
func (r *Runtime) SetLast(v Value) {
	if v.js != nil && !r.isDeclared(lastValue) {
		_ = r.attempt(func() { r.bind(binding{name: lastValue, value: v.js}) }) // fails only on a frozen globalThis
	}
}

// Lookup finds one of the user's top-level names, or _.
func (r *Runtime) Lookup(name string) (Value, bool) {
	if r.builtIn[name] && !r.isDeclared(name) && name != lastValue {
		return Value{}, false
	}
	var value goja.Value
	_ = r.attempt(func() { value = r.globalValue(name) })
	return Value{r, value}, value != nil
}

// globalValue reads a global without running any of the user's code, or returns nil.
func (r *Runtime) globalValue(name string) goja.Value {
	if r.declared[name] == asConstant {
		return r.binding(name).value
	}
	value, _ := r.printer.Own(r.vm.GlobalObject(), name)
	return value
}

// Names lists the user's top-level names, oldest first.
func (r *Runtime) Names() []string { return r.vm.GlobalObject().Keys() }
