package jsbind

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/dop251/goja"

	"frepl/jsbind/inspect"
	"frepl/viz/text"
)

const defaultWidth = 80

// maxShownInFull is how many tensors within one value get their whole display.
const maxShownInFull = 4

func (r *Runtime) style() inspect.Style {
	style, inFull := inspect.Style{Width: defaultWidth}, 0
	if r.options.Width != nil {
		style.Width = cmp.Or(r.options.Width(), defaultWidth)
	}
	style.Special = func(o *goja.Object, depth int) (text.Page, bool) {
		if own := instanceOf(o); own != nil && r.options.Show != nil && (depth == 0 || inFull < maxShownInFull) {
			if page := r.options.Show(own.pointer.Interface()); len(page) > 0 {
				inFull++
				return page, true
			}
		}
		return r.brief(o, depth)
	}
	return style
}

// brief is one line for each of our own objects.
func (r *Runtime) brief(o *goja.Object, _ int) (text.Page, bool) {
	if own := instanceOf(o); own != nil {
		return text.Normal.Page(own.summary()), true
	}
	if n := namespaceOf(o); n != nil {
		return text.Normal.Page(fmt.Sprintf("[%s: %s]", n.path, strings.Join(n.order, " "))), true
	}
	return nil, false
}

type console struct {
	r      *Runtime
	indent int
	timers map[string]time.Time
	counts map[string]int
}

// A consoleFunction is one of the functions that scripts expect of any JavaScript host.
type consoleFunction struct {
	name, params, doc, example string
	run                        func(c *console, args []goja.Value)
}

func consoleFunctions() []consoleFunction {
	toStdout := func(c *console, args []goja.Value) { c.print(c.r.options.Stdout, args) }
	toStderr := func(c *console, args []goja.Value) { c.print(c.r.options.Stderr, args) }
	return []consoleFunction{
		{"log", "...values", "Prints the values. A first string may hold %s, %d, %i, %f, %j and %o.",
			`console.log("step %d", 3, [1, 2])`, toStdout},
		{"info", "...values", "The same as console.log.", `console.info("ready")`, toStdout},
		{"debug", "...values", "The same as console.log.", `console.debug({a: 1})`, toStdout},
		{"dir", "value", "Prints one value.", `console.dir({a: 1})`,
			func(c *console, args []goja.Value) { toStdout(c, args[:min(len(args), 1)]) }},
		{"warn", "...values", "Prints to standard error.", `console.warn("careful")`, toStderr},
		{"error", "...values", "Prints to standard error.", `console.error("wrong")`, toStderr},
		{"assert", "condition, ...values", "Prints to standard error if the condition is false.",
			`console.assert(1 < 2, "order")`, (*console).assert},
		{"table", "rows, columns?", "Prints an array or an object of rows as a table.",
			`console.table([{tiles: 4, cycles: 900}])`, (*console).table},
		{"time", "label?", "Starts a timer of the host's time.", `console.time("build")`, (*console).startTimer},
		{"timeLog", "label?", "Prints a timer's time.", `console.time(); console.timeLog()`, (*console).showTimer},
		{"timeEnd", "label?", "Prints a timer's time, and ends it.", `console.time(); console.timeEnd()`,
			func(c *console, args []goja.Value) {
				c.showTimer(args)
				delete(c.timers, label(args))
			}},
		{"count", "label?", "Prints how often it has been called with this label.", `console.count("step")`,
			func(c *console, args []goja.Value) {
				c.counts[label(args)]++
				c.writef(c.r.options.Stdout, "%s: %d", label(args), c.counts[label(args)])
			}},
		{"group", "...values", "Prints the values, and indents what follows.",
			`console.group("layer"); console.groupEnd()`, func(c *console, args []goja.Value) {
				if len(args) > 0 {
					toStdout(c, args)
				}
				c.indent += 2
			}},
		{"groupEnd", "", "Ends the indent of a group.", `console.group(); console.groupEnd()`,
			func(c *console, _ []goja.Value) {
				c.indent = max(c.indent-2, 0)
			}},
	}
}

func (r *Runtime) installConsole() {
	c, object := &console{r: r, timers: map[string]time.Time{}, counts: map[string]int{}}, r.vm.NewObject()
	for _, f := range consoleFunctions() {
		put(object, f.name, r.function(f.name, func(call goja.FunctionCall) goja.Value {
			f.run(c, call.Arguments)
			return goja.Undefined()
		}))
	}
	putHidden(r.vm.GlobalObject(), "console", object)

	start, performance := time.Now(), r.vm.NewObject()
	put(performance, "now",
		r.function("now", func(goja.FunctionCall) goja.Value { return r.vm.ToValue(millisecondsSince(start)) }))
	putHidden(r.vm.GlobalObject(), "performance", performance)
}

func millisecondsSince(start time.Time) float64 { return time.Since(start).Seconds() * 1000 }

func (c *console) write(to io.Writer, page text.Page) {
	page.Hanging(text.Spaces(c.indent)).Print(to, c.r.options.Color)
}

func (c *console) writef(to io.Writer, format string, args ...any) {
	c.write(to, text.Verbatim(fmt.Sprintf(format, args...)))
}

func (c *console) print(to io.Writer, args []goja.Value) {
	c.write(to, c.r.printer.Line(args, c.r.style()))
}

func (c *console) assert(args []goja.Value) {
	if len(args) > 0 && c.r.refusal(notACondition, cureCondition)(goja.FunctionCall{Arguments: args}).ToBoolean() {
		return
	}
	message := text.Normal.Page("Assertion failed")
	if len(args) > 1 {
		message = text.Concat(message, text.Normal.Page(": "), c.r.printer.Line(args[1:], c.r.style()))
	}
	c.write(c.r.options.Stderr, message)
}

func (c *console) table(args []goja.Value) {
	if len(args) == 0 || kindOf(args[0])&(kindArray|kindTypedArray|kindObject) == 0 {
		c.print(c.r.options.Stdout, args)
		return
	}
	var columns []string
	if len(args) > 1 && kindOf(args[1]) == kindArray {
		c.r.vm.ForOf(args[1], func(column goja.Value) bool {
			columns = append(columns, column.String())
			return len(columns) < maxName
		})
	}
	style := c.r.style()
	style.Special = c.r.brief
	c.write(c.r.options.Stdout, c.r.printer.Table(args[0].(*goja.Object), columns, style))
}

func label(args []goja.Value) string {
	if len(args) == 0 || goja.IsUndefined(args[0]) {
		return "default"
	}
	return args[0].String()
}

func (c *console) startTimer(args []goja.Value) { c.timers[label(args)] = time.Now() }

func (c *console) showTimer(args []goja.Value) {
	start, ok := c.timers[label(args)]
	if !ok {
		c.writef(c.r.options.Stderr, "there is no timer %q; console.time starts one", label(args))
		return
	}
	c.writef(c.r.options.Stdout, "%s: %.3fms", label(args), millisecondsSince(start))
}
