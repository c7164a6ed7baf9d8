package jsbind

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
)

// bound is a Decl that JavaScript can call.
type bound struct {
	r             *Runtime
	decl          *api.Decl
	class         *class // that it is declared as a member of
	throughEngine bool

	funcInfo *funcInfo
	method   *goja.Object
}

// funcInfo is what reflection has to say about a Func, worked out once.
type funcInfo struct {
	function     reflect.Value
	takesContext bool
	params       []param // a member's object is the first
	required     int
	variadic     bool
}

type param struct {
	name     string
	optional bool
	goType   reflect.Type // of one argument, if variadic
	decoder  *decoder
}

// member is the last part of the name.
func (b *bound) member() string { return b.decl.Name[strings.LastIndex(b.decl.Name, ".")+1:] }

// op is what errors call it.
func (b *bound) op() string {
	if b.class != nil {
		return b.member()
	}
	return cmp.Or(strings.TrimPrefix(b.decl.Name, "fr."), b.decl.Operator)
}

// inputs is the Func's parameters after the context.
func (b *bound) inputs() []reflect.Type {
	inputs := slices.Collect(reflect.TypeOf(b.decl.Func).Ins())
	if len(inputs) > 0 && inputs[0] == b.r.context {
		return inputs[1:]
	}
	return inputs
}

func (b *bound) reflected() *funcInfo {
	if b.funcInfo != nil {
		return b.funcInfo
	}
	function, inputs := reflect.ValueOf(b.decl.Func), b.inputs()
	p := &funcInfo{function: function, takesContext: len(inputs) < function.Type().NumIn(), variadic: function.Type().IsVariadic()}
	names := splitParams(b.decl.Params)
	if b.class != nil {
		names = slices.Insert(names, 0, "this")
	}
	for i, goType := range inputs {
		name := fmt.Sprintf("argument %d", i+1)
		if i < len(names) {
			name = names[i]
		}
		optional := strings.HasSuffix(name, "?")
		if p.variadic && i == len(inputs)-1 {
			goType = goType.Elem()
		} else if !optional {
			p.required++
		}
		p.params = append(p.params, param{strings.Trim(name, ".?"), optional, goType, b.r.decoder(goType)})
	}
	b.funcInfo = p
	return p
}

// splitParams splits at the commas that are not within brackets.
func splitParams(params string) []string {
	depth := 0
	names := strings.FieldsFunc(params, func(c rune) bool {
		if strings.ContainsRune("([{", c) {
			depth++
		} else if strings.ContainsRune(")]}", c) {
			depth--
		}
		return c == ',' && depth == 0
	})
	for i := range names {
		names[i] = strings.TrimSpace(names[i])
	}
	return names
}

// call runs the Func. this is nil unless it is called as a method or read as a member.
func (b *bound) call(this goja.Value, args []goja.Value) goja.Value {
	r, p := b.r, b.reflected()
	if this != nil {
		var room [4]goja.Value
		args = append(append(room[:0], this), args...)
	}
	in := b.arguments(args, this != nil)
	if watch := r.options.Hooks.Watch; watch != nil && b.throughEngine && !b.decl.Property {
		defer watch(Call{b.op(), b.decl, r, slices.Clone(args)})()
	}
	var out []reflect.Value
	invoke := func() {
		if b.throughEngine {
			r.requireUnsealed()
		}
		if p.takesContext {
			in[0] = reflect.ValueOf(r.options.Engine.Context())
		}
		out = p.function.Call(in)
	}
	if !b.throughEngine {
		if f := fault.Catch(invoke); f != nil {
			b.fail(f)
		}
	} else if err := r.options.Engine.Call(b.decl, r.here(), r.callers(), invoke); err != nil {
		f, ok := errors.AsType[*fault.Error](err)
		if !ok {
			f = fault.New("%v", err)
		}
		r.throw(f)
	}
	if len(out) == 0 {
		return goja.Undefined()
	}
	return r.encode(out[0])
}

func (b *bound) fail(f *fault.Error) {
	f.Op = cmp.Or(f.Op, b.op())
	if use := foreignUses.fix(b.op()); use != "" {
		f.Fix = strings.TrimPrefix(f.Fix+"; "+use, "; ")
	}
	b.r.throw(f)
}

// arguments converts what JavaScript gave, leaving room for the context.
func (b *bound) arguments(args []goja.Value, asMethod bool) []reflect.Value {
	p := b.funcInfo
	in := make([]reflect.Value, 0, len(p.params)+len(args)+1)
	if p.takesContext {
		in = append(in, reflect.Value{})
	}
	fixed, given := p.params, len(args)
	if p.variadic {
		fixed = fixed[:len(fixed)-1]
	}
	spare := given - p.required // how many optional parameters get an argument: the first ones
	for i := range fixed {
		param := &fixed[i]
		value := goja.Undefined()
		if len(args) > 0 && (!param.optional || spare > 0) {
			value, args = args[0], args[1:]
			if param.optional {
				spare--
			}
		}
		in = append(in, b.argument(param, value, asMethod))
	}
	for i, value := range args {
		if p.variadic {
			rest := p.params[len(fixed)]
			rest.name = fmt.Sprintf("%s[%d]", rest.name, i)
			in = append(in, b.argument(&rest, value, asMethod))
		} else if !goja.IsUndefined(value) {
			most := len(fixed)
			if asMethod {
				most, given = most-1, given-1
			}
			b.fail(fault.New("takes %s, but got %d", atMost(most, p.required < len(fixed)), given).WithNote("the call is %s", b.signature(asMethod)))
		}
	}
	return in
}

func (b *bound) argument(p *param, value goja.Value, asMethod bool) reflect.Value {
	if o := instanceOf(value); o != nil && o.class.Type == p.goType {
		return o.pointer
	}
	if p.optional && isAbsent(value) && p.goType != opaqueType {
		return reflect.Zero(p.goType)
	}
	converted := reflect.New(p.goType).Elem()
	if wrong := p.decoder.read(value, converted); wrong != nil {
		f := wrong.fault(p.name)
		if goja.IsUndefined(value) && b.decl.Name != "" {
			f = fault.New("%s is missing: it must be %s", p.name, p.decoder.want).WithNote("the call is %s", b.signature(asMethod))
		}
		b.fail(f)
	}
	return converted
}

func isAbsent(v goja.Value) bool { return v == nil || goja.IsUndefined(v) || goja.IsNull(v) }

// signature is how users write the call.
func (b *bound) signature(asMethod bool) string {
	switch {
	case b.decl.Property:
		return b.decl.Name
	case asMethod && b.class == nil:
		params := splitParams(b.decl.Params)
		if len(params) > 0 {
			return fmt.Sprintf("%s.%s(%s)", params[0], b.member(), strings.Join(params[1:], ", "))
		}
	}
	return b.decl.Name + "(" + b.decl.Params + ")"
}
