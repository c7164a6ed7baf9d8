// Package inspect writes JavaScript values as text, much as Node does, and of bounded size.
//
// It reads no property through a getter. A proxy's traps may still run and throw, so callers must
// be ready for a JavaScript exception.
package inspect

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"frepl/viz/text"
)

const (
	maxDepth  = 4      // of objects within objects
	maxItems  = 100    // of one array or object
	maxValues = 5_000  // in all
	maxString = 10_000 // bytes of one string inside a value
)

// Style says how values are drawn.
type Style struct {
	Width int
	// Special gives the text of an object that the caller knows better. depth is 0 for the value itself.
	Special func(o *goja.Object, depth int) (page text.Page, ok bool)
}

// Printer draws the values of one runtime.
type Printer struct {
	vm         *goja.Runtime
	descriptor goja.Callable
}

// New must be called before users' code can replace the built-ins.
func New(vm *goja.Runtime) *Printer {
	descriptor, _ := goja.AssertFunction(vm.Get("Object").ToObject(vm).Get("getOwnPropertyDescriptor"))
	return &Printer{vm: vm, descriptor: descriptor}
}

// Own reads an own property without running its getter. value is nil for an accessor.
func (p *Printer) Own(o *goja.Object, key string) (value goja.Value, exists bool) {
	found, err := p.descriptor(nil, o, p.vm.ToValue(key))
	if err != nil {
		panic(err)
	}
	descriptor, ok := found.(*goja.Object)
	if !ok {
		return nil, false
	}
	return descriptor.Get("value"), true
}

// Value draws v. A string is quoted.
func (p *Printer) Value(v goja.Value, style Style) text.Page {
	return (&drawing{Printer: p, Style: style, budget: maxValues}).value(v)
}

// String is Value without styles, and with no newline at the end.
func (p *Printer) String(v goja.Value, style Style) string {
	return strings.TrimSuffix(p.Value(v, style).String(), "\n")
}

type drawing struct {
	*Printer
	Style
	budget int
	path   []*goja.Object // the objects that are being drawn
}

var (
	green  = text.Style{Color: text.ThemeGreen}
	yellow = text.Style{Color: text.ThemeYellow}
	cyan   = text.Style{Color: text.ThemeCyan}
)

func (d *drawing) value(v goja.Value) text.Page {
	d.budget--
	if o, ok := v.(*goja.Object); ok {
		return d.object(o)
	}
	if symbol, ok := v.(*goja.Symbol); ok {
		return green.Page("Symbol(" + symbol.String() + ")")
	}
	switch {
	case v == nil:
		return text.Dim.Page("<empty>")
	case goja.IsUndefined(v) || goja.IsNull(v):
		return text.Dim.Page(v.String())
	case goja.IsString(v):
		s := v.String()
		d.budget -= min(len(s), maxString) / 100
		return green.Page(quote(Shorten(s, maxString)))
	case goja.IsBigInt(v):
		return yellow.Page(Shorten(v.String(), maxString) + "n")
	case goja.IsNumber(v) && v.ToFloat() == 0 && math.Signbit(v.ToFloat()):
		return yellow.Page("-0")
	}
	return yellow.Page(v.String())
}

func quote(s string) string {
	quoted := strconv.Quote(s)
	if strings.Contains(s, "'") {
		return quoted
	}
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
}

// inherited is a data property from anywhere on the prototype chain, or nil.
func (p *Printer) inherited(o *goja.Object, key string) goja.Value {
	for hops := 0; o != nil && hops < maxItems; o, hops = o.Prototype(), hops+1 {
		if value, exists := p.Own(o, key); exists {
			return value
		}
	}
	return nil
}

func (p *Printer) text(o *goja.Object, key string) string {
	if value := p.inherited(o, key); value != nil && goja.IsString(value) {
		return Shorten(value.String(), maxString)
	}
	return ""
}

func (p *Printer) className(o *goja.Object) string {
	if tag := o.GetSymbol(goja.SymToStringTag); tag != nil && goja.IsString(tag) {
		return Shorten(tag.String(), maxItems)
	}
	if constructor, ok := p.inherited(o.Prototype(), "constructor").(*goja.Object); ok {
		return p.text(constructor, "name")
	}
	return ""
}

func (d *drawing) object(o *goja.Object) text.Page {
	if d.Special != nil {
		if page, ok := d.Special(o, len(d.path)); ok {
			return page
		}
	}
	if slices.Contains(d.path, o) {
		return cyan.Page("[Circular]")
	}
	if page, ok := d.leaf(o); ok {
		return page
	}
	name := d.className(o)
	if len(d.path) > maxDepth || d.budget <= 0 {
		return cyan.Page("[" + name + "]")
	}
	d.path = append(d.path, o)
	defer func() { d.path = d.path[:len(d.path)-1] }()

	switch kind := o.ExportType(); {
	case name == "Map" || name == "Set":
		if size := o.Get("size"); size != nil && goja.IsNumber(size) && o.GetSymbol(goja.SymIterator) != nil {
			return d.collection(o, name, int(size.ToInteger()))
		}
	case o.ClassName() == "Array" || kind.Kind() == reflect.Slice:
		return d.array(o, name)
	case kind == reflect.TypeFor[*goja.Promise]():
		return d.promise(o.Export().(*goja.Promise))
	}
	keys := o.Keys()
	items := d.items(len(keys), func(i int) text.Page { return d.property(o, keys[i]) })
	if name == "Object" || name == "" {
		return d.layout("{", items, "}", false)
	}
	return d.layout(name+" {", items, "}", false)
}

// leaf draws the objects whose properties are of no interest.
func (d *drawing) leaf(o *goja.Object) (text.Page, bool) {
	if _, callable := goja.AssertFunction(o); callable {
		kind := "Function"
		if o.ExportType() == reflect.TypeFor[func(goja.ConstructorCall) *goja.Object]() {
			kind = "class"
		}
		if name := d.text(o, "name"); name != "" {
			return cyan.Page("[" + kind + ": " + name + "]"), true
		}
		return cyan.Page("[" + kind + " (anonymous)]"), true
	}
	switch o.ClassName() {
	case "Error":
		return plain(strings.TrimSuffix(d.text(o, "name")+": "+d.text(o, "message"), ": ")), true
	case "RegExp":
		return plain(Shorten(o.String(), maxString)), true
	case "Date":
		if moment, ok := o.Export().(time.Time); ok {
			return plain(moment.UTC().Format("2006-01-02T15:04:05.000Z")), true
		}
		return plain("Invalid Date"), true
	case "Number", "String", "Boolean":
		return text.Concat(plain("["+o.ClassName()+": "), d.value(d.vm.ToValue(o.Export())), plain("]")), true
	}
	if o.ExportType() == reflect.TypeFor[goja.ArrayBuffer]() {
		return plain(fmt.Sprintf("ArrayBuffer { byteLength: %d }", len(o.Export().(goja.ArrayBuffer).Bytes()))), true
	}
	return nil, false
}

// items draws the first of n items, and counts the rest.
func (d *drawing) items(n int, draw func(i int) text.Page) (items []text.Page) {
	for i := range n {
		if i == maxItems || d.budget <= 0 {
			return append(items, plain(fmt.Sprintf("... %d more", n-i)))
		}
		items = append(items, draw(i))
	}
	return items
}

var identifier = regexp.MustCompile(`^[\pL_$][\pL\d_$]*$`)

func (d *drawing) property(o *goja.Object, key string) text.Page {
	shown := cyan.Page("[Getter]")
	if value, _ := d.Own(o, key); value != nil {
		shown = d.value(value)
	}
	if key = Shorten(key, maxItems); !identifier.MatchString(key) {
		key = quote(key)
	}
	return text.Concat(plain(key+": "), shown)
}

func (d *drawing) array(o *goja.Object, name string) text.Page {
	length, scalars := 0, true
	if value := o.Get("length"); value != nil {
		length = int(value.ToInteger())
	}
	items := d.items(length, func(i int) text.Page {
		item := o.GetIdx(int64(i))
		if _, isObject := item.(*goja.Object); isObject {
			scalars = false
		}
		return d.value(item)
	})
	if name == "Array" {
		return d.layout("[", items, "]", scalars)
	}
	return d.layout(fmt.Sprintf("%s(%d) [", name, length), items, "]", scalars)
}

func (d *drawing) collection(o *goja.Object, name string, size int) text.Page {
	var first []goja.Value
	d.vm.ForOf(o, func(item goja.Value) bool {
		first = append(first, item)
		return len(first) <= maxItems
	})
	if len(first) <= maxItems {
		size = len(first)
	}
	items := d.items(size, func(i int) text.Page {
		if pair, ok := first[i].(*goja.Object); ok && name == "Map" {
			return text.Concat(d.value(pair.GetIdx(0)), plain(" => "), d.value(pair.GetIdx(1)))
		}
		return d.value(first[i])
	})
	return d.layout(fmt.Sprintf("%s(%d) {", name, size), items, "}", false)
}

func (d *drawing) promise(p *goja.Promise) text.Page {
	switch p.State() {
	case goja.PromiseStatePending:
		return plain("Promise { <pending> }")
	case goja.PromiseStateRejected:
		return text.Concat(plain("Promise { <rejected> "), d.value(p.Result()), plain(" }"))
	}
	return text.Concat(plain("Promise { "), d.value(p.Result()), plain(" }"))
}
