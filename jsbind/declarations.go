package jsbind

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"frepl/core/api"
	"frepl/internal/fault"
	"frepl/jsbind/inspect"
)

// declarations sorts the Decls into namespaces, classes and operators. JavaScript objects for them
// are made on first use.
type declarations struct {
	all        []*bound // those with a name, in order
	root       *namespace
	classes    []*class
	classOf    map[reflect.Type]*class
	tensor     *class
	hostArray  *class
	byOperator map[string]*bound
	context    reflect.Type
	lastMiss   *miss
}

// A namespace is a path such as fr.nn. It may be a function or a property too.
type namespace struct {
	r        *Runtime
	path     string
	own      *bound
	children map[string]*namespace
	order    []string
	value    goja.Value
}

const tensorClass = "Tensor"

func (r *Runtime) declareAll() {
	engine := r.options.Engine
	r.root, r.classOf, r.byOperator = &namespace{r: r}, map[reflect.Type]*class{}, map[string]*bound{}
	r.context = reflect.TypeOf(engine.Context())
	named := map[string]*class{}
	for _, declared := range append(slices.Clip(engine.Classes()), hostArrayClass()) {
		c := &class{Class: declared, members: map[string]*bound{}}
		r.classes, r.classOf[c.Type], named[c.Name] = append(r.classes, c), c, c
	}
	r.tensor, r.hostArray = named[tensorClass], named[hostArrayClass().Name]

	engines, ours := engine.Decls(), slices.Concat(r.hostArrayDecls(), r.scriptDecls())
	for i := range engines {
		r.declare(&bound{r: r, decl: &engines[i], throughEngine: true}, named)
	}
	for i := range ours {
		r.declare(&bound{r: r, decl: &ours[i]}, named)
	}
	for _, name := range r.root.order {
		putHidden(r.vm.GlobalObject(), name, r.root.Get(name))
	}
}

func (r *Runtime) declare(b *bound, classes map[string]*class) {
	if b.decl.Operator != "" {
		r.byOperator[b.decl.Operator] = b
	}
	if b.decl.Name == "" {
		return
	}
	r.all = append(r.all, b)
	owner, _, _ := strings.Cut(b.decl.Name, ".")
	if b.class = classes[owner]; b.class != nil {
		b.class.add(b)
		return
	}
	n := r.root
	for part := range strings.SplitSeq(b.decl.Name, ".") {
		n = n.child(part)
	}
	n.own = b
	if b.decl.Method {
		r.receiverOf(b).add(b)
	}
}

// receiverOf is the class that has a function as a method.
func (r *Runtime) receiverOf(b *bound) *class {
	if c := r.classOf[b.inputs()[0]]; c != nil {
		return c
	}
	return r.tensor // the first parameter takes a number too
}

func (n *namespace) child(name string) *namespace {
	if n.children[name] == nil {
		if n.children == nil {
			n.children = map[string]*namespace{}
		}
		n.children[name] = &namespace{r: n.r, path: strings.TrimPrefix(n.path+"."+name, ".")}
		n.order = append(n.order, name)
	}
	return n.children[name]
}

func (n *namespace) get() goja.Value {
	switch {
	case n.value != nil:
	case n.own == nil:
		n.value = n.r.vm.NewDynamicObject(n)
	case n.own.decl.Property:
		return n.own.call(nil, nil)
	default:
		function := n.own.asFunction()
		for _, name := range n.order {
			put(function, name, n.children[name].get())
		}
		n.value = function
	}
	return n.value
}

// isProbe reports whether JavaScript itself, or a library, may ask any object for this name.
func (r *Runtime) isProbe(name string) bool {
	return slices.Contains([]string{"then", "toJSON", "length", "inspect", "nodeType", "$$typeof"}, name) ||
		strings.HasPrefix(name, "__") || r.builtins["Object"].Get("prototype").ToObject(r.vm).Get(name) != nil
}

func (n *namespace) Get(name string) goja.Value {
	if child := n.children[name]; child != nil {
		return child.get()
	}
	if !n.r.isProbe(name) {
		n.r.throw(fault.New("there is no %s.%s", n.path, inspect.Shorten(name, maxName)).WithFix("%s", n.suggest(name)))
	}
	return nil
}

// suggest looks for the name itself elsewhere, as fr.nn.relu for fr.relu, and then for a near one here.
func (n *namespace) suggest(name string) string {
	if slices.ContainsFunc(n.order, func(own string) bool { return strings.EqualFold(own, name) }) {
		return didYouMean(n.path+".", name, n.order)
	}
	for _, b := range n.r.all {
		if strings.HasSuffix(b.decl.Name, "."+name) {
			if b.class != nil {
				return name + " is a member of " + withArticle(b.class.Name)
			}
			return "did you mean " + b.decl.Name + "?"
		}
	}
	return cmp.Or(n.r.foreignOp(name), didYouMean(n.path+".", name, n.order))
}

func (n *namespace) Set(name string, _ goja.Value) bool {
	n.r.throw(fault.New("%s.%s cannot be changed", n.path, inspect.Shorten(name, maxName)))
	return false
}

func (n *namespace) Delete(name string) bool { return n.Set(name, nil) }
func (n *namespace) Has(name string) bool    { return n.children[name] != nil }
func (n *namespace) Keys() []string          { return n.order }

// asFunction makes the JavaScript function. One whose name has a capital can be called with new too.
func (b *bound) asFunction() *goja.Object {
	name := b.member()
	if !b.isConstructor() {
		return b.r.function(name, func(call goja.FunctionCall) goja.Value { return b.call(nil, withoutIndexAndArray(call.Arguments)) })
	}
	return b.r.function(name, func(call goja.ConstructorCall) *goja.Object {
		return b.call(nil, call.Arguments).ToObject(b.r.vm)
	})
}

func (b *bound) isConstructor() bool {
	f := reflect.TypeOf(b.decl.Func)
	return f.NumOut() == 1 && b.r.classOf[f.Out(0)] != nil &&
		slices.ContainsFunc(strings.Split(b.decl.Name, "."), func(part string) bool { return unicode.IsUpper(rune(part[0])) })
}

// withoutIndexAndArray lets tensors.map(fr.exp) work, though map gives each its index and the array too.
func withoutIndexAndArray(args []goja.Value) []goja.Value {
	if len(args) != 3 || !goja.IsNumber(args[1]) || kindOf(args[2]) != kindArray || instanceOf(args[0]) == nil {
		return args
	}
	if args[2].(*goja.Object).GetIdx(args[1].ToInteger()) != args[0] {
		return args
	}
	return args[:1]
}

// scriptDecls is what a script can ask of its surroundings.
func (r *Runtime) scriptDecls() []api.Decl {
	var args goja.Value
	return []api.Decl{{
		Name: "fr.args", Property: true, Example: "fr.args.length",
		Doc: "The arguments that follow the script's name on the command line.",
		Func: func() stringList {
			if args == nil {
				args = r.encode(reflect.ValueOf(r.options.Args))
			}
			return stringList{args}
		},
	}, {
		Name: "fr.command", Params: "line, subject?", Example: `fr.command(":target")`,
		Doc:  "Runs a :command and prints what the prompt would. subject is the tensor or program that it is about.",
		Func: r.command,
	}}
}

// stringList is an array of strings that stays the same object, so that fr.args.shift() works.
type stringList struct{ js goja.Value }

func (r *Runtime) command(line string, subject api.Opaque) {
	if r.options.Command == nil {
		fault.New("there are no commands here").Throw()
	}
	value, _ := subject.Value.(goja.Value)
	object := Value{r, value}.Object()
	if value != nil && object == nil {
		fault.New("subject must be a tensor, a program or a host array, but got %s", r.describe(value)).Throw()
	}
	fault.Check(r.options.Command(line, object))
}

func namespaceOf(o *goja.Object) *namespace {
	if o.ExportType() != reflect.TypeFor[*namespace]() {
		return nil
	}
	return o.Export().(*namespace)
}
