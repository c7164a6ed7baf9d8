package native

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"frepl/core/api"
	"frepl/jsbind/codelet/closure"
	"frepl/jsbind/codelet/cost"
	"frepl/jsbind/codelet/realm"
	"frepl/jsbind/tree"
)

const (
	// maxPrograms is how many versions of a codelet are kept, and made in one run. Another version is needed when a
	// value from outside changes its type, or is another string or function.
	maxPrograms = 8
	// After so many wrong guesses, a codelet's integers are no longer assumed small; after twice as many, they are
	// floats.
	maxWrongGuesses = 6
)

// Compiler compiles one codelet, for one list of dtypes.
type Compiler struct {
	realm      *realm.Realm
	definition *realm.Definition
	fields     []api.Field // only their dtypes count

	trees        map[*closure.Source]*code
	paths        map[point]int
	hints        map[point]form
	wrongGuesses int
	heapBytes    int
	programs     []*program // the newest first

	// What has been read from outside in this run.
	shared    map[*program]*image
	jobs      map[*goja.Object]*Job // by params
	tables    map[*goja.Object]*table
	madeInRun int
}

// code is a function's tree, with its charges.
type code struct {
	source   *closure.Source // nil for the library
	function tree.Function
	names    *tree.Names
}

// A point is one place in the code after inlining.
type point struct {
	path int // numbers the chain of calls that leads to it
	node ast.Node
	name string
}

// Job is compiled code, with the values from outside that a vertex needs.
type Job struct {
	program     *program
	shared, own *image
	heapBytes   int
}

// NewCompiler does no work yet.
func NewCompiler(r *realm.Realm, definition *realm.Definition, fields []api.Field) *Compiler {
	const firstHeapBytes = 64 << 10
	return &Compiler{
		realm: r, definition: definition, fields: fields, heapBytes: firstHeapBytes,
		trees: map[*closure.Source]*code{}, paths: map[point]int{}, hints: map[point]form{},
		shared: map[*program]*image{}, jobs: map[*goja.Object]*Job{}, tables: map[*goja.Object]*table{},
	}
}

// EndRun forgets the values from outside, which may change before the next run.
func (c *Compiler) EndRun() {
	clear(c.shared)
	clear(c.tables)
	clear(c.jobs)
	c.madeInRun = 0
	for _, p := range c.programs {
		p.dropLargeMachines()
	}
}

// Prepare finds or makes the code for the vertices that have the given params. If there can be none, it says why.
func (c *Compiler) Prepare(params goja.Value) (job *Job, reason string) {
	object, _ := params.(*goja.Object)
	job = c.jobs[object]
	if job != nil {
		return job, ""
	}
	for _, p := range c.programs {
		job = c.bind(p, params)
		if job != nil {
			return job, ""
		}
	}
	if c.madeInRun == maxPrograms {
		return nil, "params whose types, strings or functions differ from vertex to vertex"
	}
	c.madeInRun++
	p := c.compile(params)
	c.programs = slices.Insert(c.programs[:min(len(c.programs), maxPrograms-1)], 0, p)
	job = c.bind(p, params)
	if job == nil {
		return nil, "a getter whose value keeps changing"
	}
	return job, ""
}

func (c *Compiler) bind(p *program, params goja.Value) *Job {
	shared, tried := c.shared[p]
	if !tried {
		shared = c.read(p.shared, c.definition.Literal, sharedStart(len(c.fields)))
		c.shared[p] = shared
	}
	if shared == nil {
		return nil
	}
	own := c.read(p.own, params, shared.end)
	if own == nil {
		return nil
	}
	job := &Job{program: p, shared: shared, own: own, heapBytes: c.heapBytes}
	if object, ok := params.(*goja.Object); ok {
		c.jobs[object] = job
	}
	return job
}

// compile builds the code until a pass learns nothing new about the forms of its variables.
func (c *Compiler) compile(params goja.Value) *program {
	for {
		b := &builder{Compiler: c, program: &program{}}
		b.build(params)
		if !b.learned {
			return b.finish()
		}
	}
}

// Learn takes note of an Outcome whose Status is Again. Jobs must then be prepared anew.
func (c *Compiler) Learn(outcome Outcome) {
	e := outcome.exit
	clear(c.jobs)
	if e.kind == exitHeapFull {
		c.heapBytes = max(c.heapBytes, 4*outcome.job.heapBytes)
		return
	}
	c.programs = slices.DeleteFunc(c.programs, func(p *program) bool { return p == outcome.job.program })
	c.madeInRun = 0
	if hint := c.hints[e.point]; hint.level < e.level {
		hint.level = e.level
		c.hints[e.point] = hint
		c.wrongGuesses++
		c.programs = nil
	}
}

// hint is what is known of a point from earlier passes and runs.
func (c *Compiler) hint(at point) form {
	hint := c.hints[at]
	hint.level = max(hint.level, min(level(c.wrongGuesses/maxWrongGuesses), anyNumber))
	return hint
}

func (c *Compiler) codeOf(source *closure.Source) *code {
	if c.trees[source] == nil {
		function, names := source.Parse()
		cost.Insert(function, names, c.definition.IntegerFields(c.fields))
		c.trees[source] = &code{source: source, function: function, names: names}
	}
	return c.trees[source]
}
