package jsbind

import (
	_ "embed"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"frepl/ipu/dtype"
)

//go:embed prelude.d.ts
var typesPrelude string

// Types is a .d.ts file that declares every name.
func (r *Runtime) Types() string {
	w := &typeWriter{r: r, names: map[reflect.Type]string{}}
	w.WriteString(typesPrelude)

	w.WriteString("\ninterface Console {\n")
	for _, f := range consoleFunctions() {
		w.doc("  ", f.doc, f.example)
		fmt.Fprintf(w, "  %s(...values: any[]): void;\n", f.name)
	}
	w.WriteString("}\n")
	for _, name := range r.root.order {
		fmt.Fprintf(w, "\ndeclare const %s: ", name)
		w.namespace(r.root.children[name], "")
		w.WriteString(";\n")
	}

	// (string & {}) keeps the names as suggestions, and takes Poplar's names and a spec held in a variable.
	fmt.Fprintf(w, "\ndeclare namespace frepl {\n  type DType = \"%s\" | (string & {});\n", strings.Join(dtype.Names(), `" | "`))
	for _, c := range r.classes {
		w.class(c)
	}
	for i := 0; i < len(w.results); i++ { // the list grows as it is written
		t := w.results[i]
		fmt.Fprintf(w, "  interface %s %s\n", w.names[t], w.object(t, false))
	}
	w.WriteString("}\n")
	return w.String()
}

type typeWriter struct {
	strings.Builder
	r *Runtime
	// Objects that come out may contain themselves, so each gets a name.
	names   map[reflect.Type]string
	results []reflect.Type
}

func (w *typeWriter) doc(indent, doc, example string) {
	if example != "" {
		doc += "\n@example " + example
	}
	if doc != "" {
		doc = strings.NewReplacer("*/", `*\/`, "\n", "\n"+indent+" * ").Replace(doc)
		fmt.Fprintf(w, "%s/** %s */\n", indent, doc)
	}
}

func (w *typeWriter) namespace(n *namespace, indent string) {
	inner := indent + "  "
	w.WriteString("{\n")
	if n.own != nil {
		w.member(inner, "", n.own, 0)
		if n.own.isConstructor() {
			w.member(inner, "new ", n.own, 0)
		}
	}
	for _, name := range n.order {
		child := n.children[name]
		if child.own != nil && len(child.order) == 0 && !child.own.isConstructor() {
			w.member(inner, name, child.own, 0)
			continue
		}
		fmt.Fprintf(w, "%sreadonly %s: ", inner, name)
		w.namespace(child, inner)
		w.WriteString(";\n")
	}
	w.WriteString(indent + "}")
}

func (w *typeWriter) class(c *class) {
	name := c.Name
	if c == w.r.tensor {
		name += "Members"
	}
	w.doc("  ", c.Doc, "")
	fmt.Fprintf(w, "  interface %s {\n", name)
	if c != w.r.tensor {
		fmt.Fprintf(w, "    readonly [Symbol.toStringTag]: %q;\n", c.Name) // tells apart classes with the same members
	}
	for _, member := range c.order {
		w.member("    ", member, c.members[member], 1)
	}
	w.WriteString("  }\n")
}

var notInName = regexp.MustCompile(`\W`)

// member declares a function or a property, without its first skipped parameters.
func (w *typeWriter) member(indent, name string, b *bound, skipped int) {
	p := b.reflected()
	result := w.result(p.function.Type(), false)
	if b.decl.Property {
		w.doc(indent, b.decl.Doc, b.decl.Example)
		fmt.Fprintf(w, "%sreadonly %s: %s;\n", indent, name, result)
		return
	}
	// An optional parameter before a required one takes two signatures: with it, and without.
	params := p.params[skipped:]
	lastRequired := -1
	for i, param := range params {
		if !param.optional && (!p.variadic || i < len(params)-1) {
			lastRequired = i
		}
	}
	var full, short []string
	for i, param := range params {
		label, t := notInName.ReplaceAllString(param.name, ""), w.typeOf(param.goType, true)
		if slices.Contains(keywords, label) || slices.Contains([]string{"if", "in", "do", "with", "void", ""}, label) {
			label += "_"
		}
		switch {
		case p.variadic && i == len(params)-1:
			label, t = "..."+label, "("+t+")[]"
		case param.optional && i > lastRequired:
			label += "?"
		}
		if full = append(full, label+": "+t); !param.optional || i > lastRequired {
			short = append(short, label+": "+t)
		}
	}
	for _, list := range slices.CompactFunc([][]string{full, short}, slices.Equal) {
		w.doc(indent, b.decl.Doc, b.decl.Example)
		fmt.Fprintf(w, "%s%s(%s): %s;\n", indent, name, strings.Join(list, ", "), result)
	}
}

func (w *typeWriter) result(function reflect.Type, in bool) string {
	if function.NumOut() == 0 {
		return "void"
	}
	return w.typeOf(function.Out(0), in)
}

// typeOf is the TypeScript for a Go type, as a value going in to the engine or coming out.
// What comes out in one of several forms is any: a union would need a cast at every use.
func (w *typeWriter) typeOf(t reflect.Type, in bool) string {
	if c := w.r.classOf[t]; c != nil {
		if in && c == w.r.tensor {
			return "frepl.Tensor | boolean"
		}
		return "frepl." + c.Name
	}
	if known, ok := map[reflect.Type]string{
		dtypeType: "frepl.DType", dataType: "frepl.Data", valueType: "any", opaqueType: "any", stringListType: "string[]",
		endpointType: "((value: any) => unknown)", nestedType: "any", callableType: "((...args: any[]) => any)",
		iteratorType: "Iterable<frepl.Data>", codeletType: "frepl.CodeletLiteral", reflect.TypeFor[[]byte](): "Uint8Array",
	}[t]; ok {
		return known
	}
	switch k := t.Kind(); {
	case k == reflect.Pointer:
		return w.typeOf(t.Elem(), in)
	case !in && (t.Implements(jsonMarshalerType) || t.Implements(textMarshalerType)):
		return "any"
	case k == reflect.Bool:
		return "boolean"
	case k == reflect.String:
		return "string"
	case k <= reflect.Float64:
		return "number"
	case k == reflect.Map || t.Implements(entriesType):
		return "Record<string, " + w.typeOf(entryType(t), in) + ">"
	case (k == reflect.Slice || k == reflect.Array) && in:
		return "ArrayLike<" + w.typeOf(t.Elem(), in) + ">"
	case k == reflect.Slice || k == reflect.Array:
		return "Array<" + w.typeOf(t.Elem(), in) + ">"
	case k == reflect.Func:
		return w.callback(t)
	case k == reflect.Struct:
		return w.structure(t, in)
	}
	return "any"
}

func (w *typeWriter) callback(t reflect.Type) string {
	var params []string
	for i := range t.NumIn() {
		label := string(rune('a' + i))
		if t.IsVariadic() && i == t.NumIn()-1 {
			label = "...rest"
		}
		params = append(params, label+": "+w.typeOf(t.In(i), false))
	}
	result := w.result(t, true)
	if result != "void" && result != "any" {
		result += " | void"
	}
	return "((" + strings.Join(params, ", ") + ") => " + result + ")"
}

func (w *typeWriter) structure(t reflect.Type, in bool) string {
	shape, fields := fieldsOf(t)
	if shape == asObject && (in || t.Name() == "") {
		return w.object(t, in)
	}
	if shape == asObject {
		if w.names[t] == "" {
			name := notInName.ReplaceAllString(strings.ToUpper(t.Name()[:1])+t.Name()[1:], "") + "Data"
			if slices.ContainsFunc(w.results, func(other reflect.Type) bool { return w.names[other] == name }) {
				name += strconv.Itoa(len(w.results))
			}
			w.names[t], w.results = name, append(w.results, t)
		}
		return "frepl." + w.names[t]
	}
	if shape == asUnion && !in {
		return "any"
	}
	parts := make([]string, len(fields))
	for i, f := range fields {
		parts[i] = w.typeOf(f.goType, in)
	}
	if shape == asTuple {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return strings.Join(slices.Compact(parts), " | ")
}

func (w *typeWriter) object(t reflect.Type, in bool) string {
	_, fields := fieldsOf(t)
	parts := make([]string, len(fields))
	for i, f := range fields {
		key := f.key
		if !isName.MatchString(key) {
			key = strconv.Quote(key)
		}
		if in && !f.needed {
			key += "?"
		}
		parts[i] = key + ": " + w.typeOf(f.goType, in)
	}
	return "{" + strings.Join(parts, "; ") + "}"
}
