package interpreted

import (
	"github.com/dop251/goja"

	"frepl/internal/fault"
	"frepl/jsbind/codelet/realm"
)

// noteOutside lists an object, and all that can be reached from it, under a name.
func (in *Interpreter) noteOutside(value goja.Value, name string) {
	var pending []*goja.Object
	add := func(v goja.Value) {
		object, ok := v.(*goja.Object)
		if _, known := in.outside[object]; ok && object != nil && !known {
			in.outside[object], pending = name, append(pending, object)
		}
	}
	for add(value); len(pending) > 0; {
		object := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		in.eachPart(object, add)
	}
}

func (in *Interpreter) eachPart(object *goja.Object, add func(goja.Value)) {
	_, isFunction := goja.AssertFunction(object)
	if _, size := realm.BytesOf(object); size > 0 {
		add(object.Get("buffer"))
		return
	}
	switch tag := object.GetSymbol(goja.SymToStringTag); {
	case tag != nil && (tag.String() == "Map" || tag.String() == "Set"):
		_ = in.realm.VM.Try(func() { // the prototype of a subclass has the tag too
			in.realm.VM.ForOf(object, func(item goja.Value) bool {
				add(item)
				return true
			})
		})
	case object.ClassName() == "Array" && lengthOf(object) <= realm.MaxArrayLength:
		for i := range int64(lengthOf(object)) {
			add(object.GetIdx(i))
		}
	case object.ClassName() == "Array":
		for _, key := range object.Keys() {
			add(object.Get(key))
		}
	case realm.IsOrdinary(object) || isFunction && !realm.IsNative(object):
		for _, key := range object.GetOwnPropertyNames() {
			add(in.realm.Own(object, key))
		}
		if prototype := object.Prototype(); !isFunction && prototype != nil && prototype.Prototype() != nil {
			add(prototype) // the methods of its class
		}
	}
}

// requireInside refuses a change to an object from outside.
func (in *Interpreter) requireInside(object *goja.Object) {
	if name, ok := in.outside[object]; ok {
		in.refuse(changesOutside(name))
	}
}

func (in *Interpreter) refuse(wrong *fault.Error) {
	wrong.At = in.realm.Here()
	wrong.Throw()
}

func changesOutside(name string) *fault.Error {
	return fault.New("changes %s, which is outside the vertex", name).
		WithNote("tiles share no memory, and a vertex keeps nothing between runs").
		WithFix(`declare it inside compute, or keep the values in an "inout" field`)
}

func writesInput(field string) *fault.Error {
	return fault.New("writes to its input %s", field).
		WithFix(`make the field "inout", or work on a copy: %s.slice()`, field)
}

func rebinds(field string) *fault.Error {
	return fault.New("binds its output %s anew, so the tensor would not get the values", field).
		WithFix("write its elements: %s.set(…) copies an array into it", field)
}
