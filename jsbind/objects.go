package jsbind

import (
	"cmp"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"weak"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/core/host"
	"frepl/internal/fault"
	"frepl/ipu/dtype"
	"frepl/jsbind/inspect"
)

type class struct {
	api.Class
	members   map[string]*bound
	order     []string
	prototype *goja.Object // holds the symbols; an instance answers for the members itself
}

func (c *class) add(b *bound) {
	if c.members[b.member()] == nil {
		c.order = append(c.order, b.member())
	}
	c.members[b.member()] = b
}

// An instance is the JavaScript side of a class's Go pointer.
type instance struct {
	r       *Runtime
	class   *class
	pointer reflect.Value
	js      *goja.Object
	number  int                   // tells tensors apart as keys; 0 until one is needed
	kept    map[string]goja.Value // a host array's properties, which never change
}

var instanceType = reflect.TypeFor[*instance]()

func instanceOf(v goja.Value) *instance {
	if o, ok := v.(*goja.Object); ok && o.ExportType() == instanceType {
		return o.Export().(*instance)
	}
	return nil
}

// identities gives a pointer the same object for as long as JavaScript holds it, and keeps neither alive.
// A live object holds its pointer, so while an entry is live its address means nothing else.
type identities struct {
	known   map[identity]weak.Pointer[instance]
	sweepAt int
}

type identity struct {
	class   *class
	address uintptr
}

func (r *Runtime) wrap(c *class, pointer reflect.Value) goja.Value {
	if pointer.IsNil() {
		return goja.Undefined()
	}
	ids, key := &r.objects, identity{c, pointer.Pointer()}
	if o := ids.known[key].Value(); o != nil {
		return o.js
	}
	if len(ids.known) >= ids.sweepAt {
		if ids.known == nil {
			ids.known = map[identity]weak.Pointer[instance]{}
		}
		maps.DeleteFunc(ids.known, func(_ identity, o weak.Pointer[instance]) bool { return o.Value() == nil })
		ids.sweepAt = 2*len(ids.known) + 1024
	}
	// Through an interface, so that the instance does not keep a struct that the pointer was a field of.
	o := &instance{r: r, class: c, pointer: reflect.ValueOf(pointer.Interface())}
	o.js = r.vm.NewDynamicObject(o)
	must(o.js.SetPrototype(r.prototypeOf(c)))
	ids.known[key] = weak.Make(o)
	return o.js
}

func (r *Runtime) prototypeOf(c *class) *goja.Object {
	if c.prototype != nil {
		return c.prototype
	}
	c.prototype = r.vm.NewObject()
	must(c.prototype.SetSymbol(goja.SymToStringTag, c.Name))
	putHidden(c.prototype, "toString", r.function("toString", func(call goja.FunctionCall) goja.Value {
		if o := instanceOf(call.This); o != nil {
			return r.vm.ToValue(o.summary())
		}
		return r.vm.ToValue(c.Name)
	}))
	if c == r.tensor {
		must(c.prototype.SetSymbol(goja.SymToPrimitive, r.function("toPrimitive", r.tensorToPrimitive)))
	}
	return c.prototype
}

func (o *instance) Get(name string) goja.Value {
	if b := o.class.members[name]; b != nil {
		if !b.decl.Property {
			return b.asMethod()
		}
		if o.class != o.r.hostArray {
			return b.call(o.js, nil)
		}
		if o.kept[name] == nil {
			if o.kept == nil {
				o.kept = map[string]goja.Value{}
			}
			o.kept[name] = b.call(o.js, nil)
		}
		return o.kept[name]
	}
	if index := o.r.indexFor(name); index != nil {
		return o.index(index)
	}
	if !o.r.isProbe(name) {
		o.r.missed(&miss{o.class, name})
	}
	return nil
}

func (o *instance) index(index goja.Value) goja.Value {
	switch o.class {
	case o.r.tensor:
		return o.r.operate("[]", o.js, index)
	case o.r.hostArray:
		o.r.throw(fault.New("a host array has no [] of its own").WithFix("index its .data or its .toArray(), or use .slice(dim, begin, end)"))
	}
	return nil
}

func (o *instance) Set(name string, _ goja.Value) bool {
	f := fault.New("the properties of %s cannot be changed", withArticle(o.class.Name))
	if o.class == o.r.tensor && o.r.indexFor(name) != nil {
		f = fault.New("a tensor's element cannot be assigned to with =").WithFix("t[i].assign(x) copies on the device; t.write(data) writes from the host")
	}
	o.r.throw(f)
	return false
}

func (o *instance) Delete(name string) bool { return o.Set(name, nil) }

func (o *instance) Has(name string) bool {
	if o.class == o.r.hostArray && o.class.members[name] != nil {
		return !goja.IsUndefined(o.Get(name))
	}
	return o.class.members[name] != nil
}

// Keys lets a host array be spread and turned into JSON. Other objects show nothing that way.
func (o *instance) Keys() (keys []string) {
	if o.class == o.r.hostArray {
		for _, name := range o.class.order {
			if o.class.members[name].decl.Property && o.Has(name) {
				keys = append(keys, name)
			}
		}
	}
	return keys
}

func (b *bound) asMethod() goja.Value {
	if b.method == nil {
		name := b.member()
		b.method = b.r.function(name, func(call goja.FunctionCall) goja.Value {
			if name == "toJSON" { // JSON.stringify gives it a key
				return b.call(call.This, nil)
			}
			return b.call(call.This, call.Arguments)
		})
	}
	return b.method
}

// summary is one line: Tensor float32 [8, 64], or Program.
func (o *instance) summary() string {
	words := []string{o.class.Name}
	if t, ok := o.property("dtype").(dtype.Type); ok {
		words = append(words, t.String())
	}
	if shape, ok := o.property("shape").([]int); ok {
		words = append(words, host.FormatShape(shape))
	}
	return strings.Join(words, " ")
}

// property reads a member for our own messages, outside any call. It is nil if there is none, or if it fails.
func (o *instance) property(name string) (value any) {
	b := o.class.members[name]
	if b == nil || !b.decl.Property {
		return nil
	}
	p, in := b.reflected(), []reflect.Value{reflect.ValueOf(o.r.options.Engine.Context()), o.pointer}
	if !p.takesContext {
		in = in[1:]
	}
	_ = fault.Catch(func() { value = p.function.Call(in)[0].Interface() })
	return value
}

// A miss is a member that was asked for and is not there.
type miss struct {
	class *class
	name  string
}

func (m *miss) fault(r *Runtime) *fault.Error {
	fix := didYouMean("", m.name, m.class.order)
	if m.class == r.tensor {
		fix = cmp.Or(r.foreignOp(m.name), fix)
	}
	return fault.New("%s has no method %s", withArticle(m.class.Name), inspect.Shorten(m.name, maxName)).WithFix("%s", fix)
}

// missed throws if the member is being called. Merely asking gives undefined, as duck typing needs.
// goja does not tell which it is, so the line's text decides, and explain mends the error if that is not enough.
func (r *Runtime) missed(m *miss) {
	if fix := foreignProperties.fix(m.name); fix != "" && m.class == r.tensor {
		r.throw(fault.New("a tensor has no property %s", m.name).WithFix("%s", fix))
	}
	r.lastMiss = m
	line := r.SourceLine(r.here())
	if calls := strings.Count(line, "."+m.name+"("); calls > 0 && calls == strings.Count(line, "."+m.name) {
		r.throw(m.fault(r))
	}
}

// indexFor is the number or the tensor that a key stands for, or nil for a name.
func (r *Runtime) indexFor(key string) goja.Value {
	if tensor := r.keyTensor; tensor != nil && key == r.key {
		r.keyTensor = nil
		return tensor
	}
	if key != "" && (key[0] == '-' || key[0] >= '0' && key[0] <= '9' || key == "NaN") {
		if number, err := strconv.ParseFloat(key, 64); err == nil {
			return r.vm.ToValue(number)
		}
	}
	return nil
}
